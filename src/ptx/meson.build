library_sources += files(
  'body.c',
  'constant.c',
  'declaration.c',
  'mnemonic.c',
  'operand.c',
  'parse.c',
  'scope.c',
  'token.c',
)
subdir('lower')
