sim_sources = files(
  'fault.c',
  'float.c',
  'grid.c',
  'heap.c',
  'machine.c',
  'memory.c',
  'pool.c',
  'print.c',
  'race.c',
  'transfer.c',
  'view.c',
)

# These belong to the runtime.
sim_device_sources = files('device/device.c', 'device/kernels.c', 'device/memory.c', 'device/streams.c')

subdir('ptx')
subdir('amdgcn')
subdir('gemmini')

# The engines are optimised in every kind of build: programs run on them.
heddle_sim = static_library('heddle_sim', sim_sources,
  c_args: ['-fno-math-errno', '-fno-trapping-math', '-fno-strict-aliasing',
    '-fno-tree-slp-vectorize'], # which packs pointers into vectors, at a loss
  dependencies: [heddle_core_dep, threads],
  override_options: ['optimization=2'],
  implicit_include_directories: false,
  gnu_symbol_visibility: 'hidden',
  pic: true)
heddle_sim_dep = declare_dependency(link_with: heddle_sim, dependencies: [heddle_core_dep, threads])
