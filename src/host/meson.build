library_sources += files(
  'assembly.c',
  'device_tokens.c',
  'embed.c',
  'lambda.c',
  'scope.c',
  'reader.c',
  'rewrite.c',
)
