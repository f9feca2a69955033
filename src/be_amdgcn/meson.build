subdir('isa')
subdir('matrix')
subdir('object')
library_sources += files(
  'backend.c', 'survey.c',
  'legal/arrays.c', 'legal/collective.c', 'legal/convert.c', 'legal/float.c', 'legal/integer.c', 'legal/legalize.c',
  'legal/memory.c',
  'flow/progress.c', 'flow/shape.c', 'flow/spin.c', 'flow/turns.c', 'flow/uniform.c',
  'select/atomic.c', 'select/condition.c', 'select/control.c', 'select/emit.c', 'select/entry.c',
  'select/float.c', 'select/integer.c', 'select/matrix.c', 'select/memory.c', 'select/origin.c',
  'select/warp.c',
  'mir/combine.c', 'mir/fields.c', 'mir/live.c', 'mir/merge.c', 'mir/mir.c', 'mir/number.c', 'mir/operands.c',
  'mir/pack.c', 'mir/schedule.c',
  'allocate/assign.c', 'allocate/check.c', 'allocate/groups.c', 'allocate/ranges.c',
  'finish/hazards.c', 'finish/layout.c', 'finish/lower.c', 'finish/pairs.c', 'finish/waits.c',
  'finish/delays.c',
)
