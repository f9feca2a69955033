library_sources += files('check.c', 'coding.c', 'print.c', 'table.c')
