loader = cc.find_library('dl', required: false)

runtime_sources += sim_device_sources + files(
  'capture.c',
  'context.c',
  'devices.c',
  'driver_api.c',
  'errors.c',
  'graph.c',
  'launch.c',
  'memory.c',
  'nodes.c',
  'nvcc_objects.c',
  'nvml.c',
  'pool.c',
  'references.c',
  'registry.c',
  'stream.c',
  'texture.c',
  'transfer.c',
  '../device/cuda.c',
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
  command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--force-group-allocation', '-o', '@OUTPUT@',
    '-Wl,--whole-archive', '@INPUT0@', '@INPUT1@', '-Wl,--no-whole-archive', '@INPUT2@'])
runtime_object = custom_target('runtime_object',
  input: runtime_joined,
  output: 'cudart.o',
  command: [objcopy, '--localize-hidden', '@INPUT@', '@OUTPUT@'])

static_library('cudart_static', runtime_object, systolic_object,
  install: true, install_dir: toolkit_dir / 'lib64')

# The driver API is part of the runtime, so libcuda is a linker script.
custom_target('libcuda', input: 'libcuda.ld', output: 'libcuda.a',
  command: [find_program('cp'), '@INPUT@', '@OUTPUT@'], build_by_default: true,
  install: true, install_dir: toolkit_dir / 'lib64')

# Its own soname keeps the loader from taking it for NVIDIA's, or the reverse.
cudart_shared = shared_library('heddle_cudart', runtime_object, systolic_object,
  dependencies: [threads, math, loader],
  soversion: 0,
  install: true,
  install_dir: toolkit_dir / 'lib64')
cudart_link_name = custom_target('cudart_link_name',
  input: cudart_shared,
  output: 'libcudart.so',
  command: [find_program('ln'), '-sf', '@PLAINNAME@', '@OUTPUT@'],
  build_by_default: true)
install_symlink('libcudart.so', pointing_to: 'libheddle_cudart.so.0',
  install_dir: toolkit_dir / 'lib64')

# Build systems link these, which have nothing to add to the runtime.
foreach name : ['cudadevrt', 'nvidia-ml', 'nvToolsExt']
  custom_target(name,
    output: 'lib@0@.a'.format(name),
    command: [find_program('ar'), 'rc', '@OUTPUT@'],
    build_by_default: true,
    install: true,
    install_dir: toolkit_dir / 'lib64')
endforeach

executable('heddle-native', '../../tools/heddle-native/main.c',
  include_directories: includes,
  link_with: runtime_parts,
  dependencies: [heddle_sim_dep, loader],
  install: true,
  install_dir: toolkit_dir / 'bin')
