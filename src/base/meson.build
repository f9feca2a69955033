base_sources = files(
  'arena.c',
  'atom.c',
  'compilation.c',
  'diag.c',
  'map.c',
  'source.c',
  'text.c',
)
library_sources += base_sources

# Installed, for backends outside the tree.
base_headers = files(
  'arena.h',
  'atom.h',
  'bits.h',
  'compilation.h',
  'diag.h',
  'map.h',
  'source.h',
  'spellings.def',
  'text.h',
)
