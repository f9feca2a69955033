library_sources += files('layout.c', 'lower.c', 'multiply.c')
