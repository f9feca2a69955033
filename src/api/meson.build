library_sources += files(
  'front.c',
  'heddle.c',
  'inputs.c',
  'options.c',
  'pipeline.c',
)
