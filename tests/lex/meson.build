executable('preprocess-file', 'preprocess_file.c', dependencies: heddle_core_dep)
