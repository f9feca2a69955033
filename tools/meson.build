fs = import('fs')
foreach tool : ['heddle']
  if fs.exists(tool / 'meson.build')
    subdir(tool)
  endif
endforeach
