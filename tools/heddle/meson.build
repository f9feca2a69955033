command_sources = files('compile.c', 'device.c', 'link.c', 'main.c', 'options.c', 'system.c',
  'toolkit.c', 'words.c')

multiarch = run_command(cc.cmd_array(), '-print-multiarch', check: false).stdout().strip()
command_arguments = [
  '-DMULTIARCH_INCLUDE="/usr/include/@0@"'.format(multiarch),
  '-DMULTIARCH_LIBRARIES="/usr/lib/@0@"'.format(multiarch),
  '-DTOOLKIT_FROM_BIN="../@0@"'.format(toolkit_dir),
]

# What makes the toolkit one that CMake and Meson accept.
install_symlink('nvcc',
  pointing_to: '../../..' / get_option('bindir') / 'heddle',
  install_dir: toolkit_dir / 'bin')
install_emptydir(toolkit_dir / 'nvvm' / 'libdevice')
