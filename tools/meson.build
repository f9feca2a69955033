fs = import('fs')
foreach tool : ['heddle', 'heddle-opt']
  if fs.exists(tool / 'meson.build')
    subdir(tool)
  endif
endforeach
