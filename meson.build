project('heddle', 'c',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'optimization=2', 'debug=false'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes',
  '-Wvla', '-Wno-missing-field-initializers', '-ffp-contract=off', language: 'c')

re2c = find_program('re2c')
lemon = find_program('lemon')
math = cc.find_library('m')
threads = dependency('threads')
# xxHash is used as a header alone, so programs that Heddle builds do not depend on it.
xxhash = dependency('libxxhash').partial_dependency(compile_args: true, includes: true)
includes = include_directories('include', 'src', '.')

# The toolkit is installed in a folder of its own, so that it hides none of NVIDIA's files.
toolkit_dir = 'lib' / 'heddle'

# Each folder adds its sources, generated ones included.
library_sources = files('src/api/target.c')
subdir('src/base')
subdir('rt/include')
subdir('src/lex')
subdir('src/ir')
subdir('src/ptx')
subdir('src/parse')
subdir('src/sema')
subdir('src/opt')
subdir('src/opt/raise')
subdir('src/be_ptx')
subdir('src/be_amdgcn')
subdir('src/be_systolic')
subdir('src/host')
subdir('src/api')

# Every internal symbol, for the tools, the tests and the simulators.
heddle_core = static_library('heddle_core', library_sources,
  include_directories: includes,
  dependencies: [xxhash, math],
  gnu_symbol_visibility: 'hidden',
  pic: true)
heddle_core_dep = declare_dependency(
  link_with: heddle_core, include_directories: includes, dependencies: [math])

# The library that is installed. Its static form is one object, so that its internal names too are
# hidden from the program that links it.
objcopy = find_program('objcopy')
heddle_joined = custom_target('heddle_joined',
  input: heddle_core,
  output: 'heddle_joined.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--force-group-allocation', '-o', '@OUTPUT@', '-Wl,-u,heddle_compile', '@INPUT@'])
heddle_object = custom_target('heddle_object',
  input: heddle_joined,
  output: 'heddle.o',
  command: [objcopy, '--localize-hidden', '@INPUT@', '@OUTPUT@'])
libheddle = shared_library('heddle', heddle_object,
  dependencies: math, version: meson.project_version(), install: true)
libheddle_static = static_library('heddle', heddle_object, install: true)
install_headers('include/heddle.h')
import('pkgconfig').generate(libheddle,
  description: 'Compiles CUDA C++ for NVIDIA GPUs, AMD GPUs and systolic arrays')
heddle_dep = declare_dependency(link_with: libheddle, include_directories: 'include')
meson.override_dependency('heddle', heddle_dep)

# What a backend outside the tree compiles and links against. The library has no global state, so a
# backend's own copy of these functions works on the compiler's data.
backend_headers = get_option('includedir') / 'heddle-backend'
install_headers('include/heddle_backend.h', install_dir: backend_headers)
install_headers(base_headers, install_dir: backend_headers / 'base')
install_headers(ir_headers, install_dir: backend_headers / 'ir')
import('pkgconfig').generate(
  static_library('heddle-backend',
    objects: heddle_core.extract_objects(base_sources + ir_sources), install: true),
  subdirs: ['.', 'heddle-backend'],
  libraries: '-lm',
  description: 'The IR of Heddle, for writing a backend')

runtime_sources = []
subdir('rt/sim')
subdir('rt/sim/systolic')
subdir('rt/device')
subdir('rt/cudart')
subdir('rt/cublas')
subdir('rt/nvrtc')
subdir('tools')

# Defined here so that they are built at the top of the build folder.
heddle = executable('heddle', command_sources,
  c_args: command_arguments,
  dependencies: heddle_core_dep,
  install: true)
custom_target('manual',
  output: 'heddle.1',
  command: [heddle, '--manual'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1')
heddle_opt = executable('heddle-opt', 'tools/heddle-opt/main.c',
  dependencies: heddle_core_dep, install: true)

if not meson.is_subproject()
  subdir('tests')
endif
