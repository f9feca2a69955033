# Lemon exits with an error if the grammar has conflicts.
grammar = custom_target('grammar',
  input: 'grammar.y',
  output: ['grammar.c', 'grammar.h'],
  command: [lemon, '-q', '-d@OUTDIR@', '@INPUT@'])

library_sources += grammar
library_sources += files(
  'feeder.c',
  'groups.c',
  'names.c',
  'scan.c',
  'skim.c',
  'syntax.c',
)
