library_sources += files(
  'cache.c',
  'front.c',
  'heddle.c',
  'inputs.c',
  'options.c',
  'pipeline.c',
  'report.c',
)
