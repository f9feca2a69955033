executable('rounding', 'rounding.c', c_args: '-frounding-math', dependencies: heddle_core_dep)
executable('graphs', 'graphs.c', dependencies: heddle_core_dep)
