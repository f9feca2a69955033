library_sources += files('emit_c.c', 'plan.c', 'print.c', 'scalar.c')

# The text that begins every generated program, as a string for each line.
library_sources += custom_target('gemmini_prelude',
  input: ['isa.h', 'host.inc', 'schedule.inc'],
  output: 'prelude.inc',
  command: [find_program('sh'), files('quote.sh'), '@INPUT@'],
  capture: true)
