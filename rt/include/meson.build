# There is no list of headers: src/lex embeds every file here in the library, and copies all but
# std/, which only the device pass reads, to the build tree for the host compiler.
header_source_dir = meson.current_source_dir()
header_build_dir = meson.project_build_root() / 'include'

install_subdir('.',
  install_dir: toolkit_dir / 'include',
  strip_directory: true,
  exclude_files: 'meson.build',
  exclude_directories: 'std')
