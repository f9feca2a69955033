library_sources += files(
  'tensor.c',
  'tensor_execute.c',
  'tensor_print.c',
)
