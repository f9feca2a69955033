ir_sources = files(
  'build.c',
  'compact.c',
  'dominators.c',
  'eval.c',
  'eval_float.c',
  'execute.c',
  'footprint.c',
  'graph.c',
  'link.c',
  'loops.c',
  'module.c',
  'op.c',
  'print.c',
  'read.c',
  'scanner.c',
  'ssa.c',
  'typing.c',
  'uses.c',
  'value.c',
  'verify.c',
)
library_sources += ir_sources

# Installed, for backends outside the tree.
ir_headers = files('analysis.h', 'build.h', 'eval.h', 'footprint.h', 'ir.h', 'matrix.h', 'op.h',
  'ops.def', 'ssa.h', 'target.h', 'text.h', 'type.h')
