library_sources += files(
  'assembly.c',
  'device_tokens.c',
  'embed.c',
  'lambda.c',
  'prune.c',
  'reader.c',
  'references.c',
  'rewrite.c',
  'scope.c',
  'text.c',
)
