library_sources += files('demangle.c', 'mangle.c')
