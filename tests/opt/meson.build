executable('rules', 'rules.c', dependencies: heddle_core_dep)
executable('programs', 'programs.c', dependencies: heddle_core_dep)
executable('rewrites', 'rewrites.c', 'expression.c', dependencies: heddle_sim_dep)
