subdir('heddle')
