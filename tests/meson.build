# An area whose tests need programs builds them in its own folder.
fs = import('fs')
foreach area : ['lex', 'parse', 'sema', 'ir', 'opt', 'ptx', 'sim', 'amdgcn', 'amdgcn_isa', 'host',
    'runtime', 'library', 'api', 'systolic', 'fuzz']
  if fs.exists(area / 'meson.build')
    subdir(area)
  endif
endforeach
