python = import('python').find_installation()

lex_sources = files(
  'condition.c',
  'directive.c',
  'expand.c',
  'host_macros.c',
  'include.c',
  'lexer.c',
  'library.c',
  'literal.c',
  'macro.c',
  'pragma.c',
  'preprocess.c',
  'print.c',
  'special_macros.c',
)

lex_sources += custom_target('scan',
  input: 'scan.re',
  output: 'scan.c',
  command: [re2c, '-W', '--bit-vectors', '--no-generation-date', '@INPUT@', '-o', '@OUTPUT@'])

lex_sources += custom_target('host_tables',
  input: ['survey_host.py', 'known_headers.txt'],
  output: 'host_tables.c',
  depend_files: 'c_text.py',
  command: [python, '@INPUT0@', find_program('g++', 'c++', 'clang++'), '@INPUT1@', '@OUTPUT@'])

embedded_headers = custom_target('embedded_headers',
  input: 'embed_headers.py',
  output: 'embedded_headers.c',
  depfile: 'embedded_headers.d',
  depend_files: 'c_text.py',
  command: [python, '@INPUT@', header_source_dir, header_build_dir, '@OUTPUT@', '@DEPFILE@'])

# The preprocessor, reading the headers as they are written, makes the form that the library holds.
pack_headers = executable('pack-headers',
  base_sources, lex_sources, embedded_headers,
  files('pack/flatten.c', 'pack/read.c', 'pack/split.c', 'pack/write.c'),
  include_directories: includes,
  dependencies: [xxhash, math],
  override_options: ['optimization=0'])

library_sources += lex_sources
library_sources += custom_target('packed_headers',
  output: 'packed_headers.c',
  command: [pack_headers, '@OUTPUT@'])
