executable('replay', 'replay.c', 'readers.c', dependencies: heddle_sim_dep)
