executable('amd-samples', 'samples.c', dependencies: heddle_core_dep)
executable('amd-object', 'object.c', dependencies: heddle_core_dep)
executable('amd-run', 'run.c', dependencies: heddle_sim_dep)
