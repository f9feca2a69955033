python = import('python').find_installation()

library_sources += files(
  'condition.c',
  'directive.c',
  'expand.c',
  'host_macros.c',
  'include.c',
  'lexer.c',
  'literal.c',
  'macro.c',
  'pragma.c',
  'preprocess.c',
  'print.c',
  'special_macros.c',
)

library_sources += custom_target('scan',
  input: 'scan.re',
  output: 'scan.c',
  command: [re2c, '-W', '--bit-vectors', '--no-generation-date', '@INPUT@', '-o', '@OUTPUT@'])

library_sources += custom_target('host_tables',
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
library_sources += embedded_headers
