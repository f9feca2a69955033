# It holds the compiler, so that it needs nothing but the runtime.
cublas_parts = static_library('heddle_cublas',
  'handle.c', 'operands.c', 'products.c', 'rotations.c', 'vectors.c',
  include_directories: includes,
  gnu_symbol_visibility: 'hidden',
  pic: true)
cublas_joined = custom_target('cublas_joined',
  input: [cublas_parts, heddle_object],
  output: 'joined.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--force-group-allocation', '-o', '@OUTPUT@',
    '-Wl,--whole-archive', '@INPUT0@', '-Wl,--no-whole-archive', '@INPUT1@'])
cublas_object = custom_target('cublas_object',
  input: cublas_joined,
  output: 'cublas.o',
  command: [objcopy, '--strip-debug', '--wildcard', '--keep-global-symbol=__heddle_cublas*',
    '@INPUT@', '@OUTPUT@'])
static_library('cublas', cublas_object, install: true, install_dir: toolkit_dir / 'lib64')
