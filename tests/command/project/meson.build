project('project', 'cuda', 'cpp')
executable('program', 'src/main.cpp', 'src/kernels.cu', 'src/library.cu',
  include_directories: 'include',
  cuda_args: '-rdc=true',
  dependencies: dependency('cuda', version: '>=11'))
