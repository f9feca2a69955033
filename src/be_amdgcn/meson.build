subdir('isa')
subdir('object')
