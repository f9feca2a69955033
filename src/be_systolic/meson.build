library_sources += files(
  'backend.c',
  'hlo_map.c',
  'stablehlo.c',
)
subdir('gemmini')
