library_sources += files(
  'coalesce.c',
  'emit.c',
  'legalize.c',
  'module.c',
  'print.c',
  'select.c',
  'select_call.c',
  'select_float.c',
  'select_integer.c',
  'select_memory.c',
  'select_thread.c',
)
