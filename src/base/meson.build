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
