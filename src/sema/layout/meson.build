library_sources += files('layout.c', 'vtable.c')
