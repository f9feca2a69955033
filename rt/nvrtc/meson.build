# Its own soname keeps the loader from taking it for NVIDIA's, or the reverse.
nvrtc = shared_library('heddle_nvrtc', 'nvrtc.c',
  include_directories: includes,
  link_with: libheddle,
  gnu_symbol_visibility: 'hidden',
  soversion: 0,
  install: true,
  install_dir: toolkit_dir / 'lib64',
  install_rpath: '$ORIGIN/../../..' / get_option('libdir'))
custom_target('nvrtc_link_name',
  input: nvrtc,
  output: 'libnvrtc.so',
  command: [find_program('ln'), '-sf', '@PLAINNAME@', '@OUTPUT@'],
  build_by_default: true)
install_symlink('libnvrtc.so', pointing_to: 'libheddle_nvrtc.so.0',
  install_dir: toolkit_dir / 'lib64')
