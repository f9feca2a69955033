# The toolkit is a folder of its own, so that installing hides none of NVIDIA's files.
toolkit_dir = 'lib' / 'heddle'

runtime_sources += files(
  'context.c',
  'devices.c',
  'errors.c',
  'graph.c',
  'launch.c',
  'memory.c',
  'registry.c',
  'stream.c',
  'transfer.c',
  '../sim/device.c',
)

runtime_parts = static_library('heddle_runtime', runtime_sources,
  include_directories: includes,
  gnu_symbol_visibility: 'hidden',
  pic: true)

# One object in which only the API is visible: it links fast, and the compiler's internal names
# cannot clash with a program's.
runtime_joined = custom_target('runtime_joined',
  input: [runtime_parts, heddle_sim, heddle_core],
  output: 'joined.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@',
    '-Wl,--whole-archive', '@INPUT0@', '@INPUT1@', '-Wl,--no-whole-archive', '@INPUT2@'])
runtime_object = custom_target('runtime_object',
  input: runtime_joined,
  output: 'cudart.o',
  command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'])

cudart_static = static_library('cudart_static', runtime_object,
  pic: true,
  install: true,
  install_dir: toolkit_dir / 'lib64')

# Build systems link this, which in NVIDIA's toolkit serves kernels that launch kernels.
cudadevrt = custom_target('cudadevrt',
  output: 'libcudadevrt.a',
  command: [find_program('ar'), 'rc', '@OUTPUT@'],
  build_by_default: true,
  install: true,
  install_dir: toolkit_dir / 'lib64')
