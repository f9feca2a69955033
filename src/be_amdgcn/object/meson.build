library_sources += files('assembly.c', 'code.c', 'elf.c', 'kernel.c', 'metadata.c', 'runtime.c',
  'sites.c')
