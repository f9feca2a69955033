library_sources += files('access.c', 'arithmetic.c', 'asm.c', 'call.c', 'emit.c', 'function.c', 'lower.c',
  'object.c', 'operation.c', 'place.c', 'stmt.c', 'symbol.c', 'usage.c', 'value.c', 'virtual.c', 'wide.c')
