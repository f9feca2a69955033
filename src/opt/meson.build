library_sources += files('context.c', 'dead.c', 'pipeline.c')
