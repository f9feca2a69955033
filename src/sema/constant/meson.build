library_sources += files('arithmetic.c', 'call.c', 'constant.c', 'expr.c', 'memory.c')
