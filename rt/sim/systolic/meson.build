systolic_parts = static_library('heddle_systolic',
  files('engine.c', 'tpu.c', '../../device/pjrt.c', '../gemmini/target.c'),
  include_directories: includes,
  gnu_symbol_visibility: 'hidden',
  pic: true)

# A second object of the runtime, with its own copy of the optimiser and the raiser. A program's
# link takes it only if a systolic image names its one visible symbol.
systolic_joined = custom_target('systolic_joined',
  input: [systolic_parts, heddle_sim, heddle_core],
  output: 'joined.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--force-group-allocation', '-o', '@OUTPUT@',
    '-Wl,-u,__heddle_systolic_engine', '@INPUT@'])
systolic_object = custom_target('systolic_object',
  input: systolic_joined,
  output: 'systolic.o',
  command: [objcopy, '--keep-global-symbol=__heddle_systolic_engine', '@INPUT@', '@OUTPUT@'])
