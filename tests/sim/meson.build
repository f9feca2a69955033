executable('run-ptx', 'run_ptx.c', dependencies: heddle_sim_dep)
executable('compare-rows', 'compare_rows.c', dependencies: heddle_sim_dep)
executable('check-floats', 'check_floats.c', c_args: '-frounding-math', dependencies: heddle_sim_dep)
