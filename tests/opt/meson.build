executable('rules', 'rules.c', dependencies: heddle_core_dep)
executable('programs', 'programs.c', dependencies: heddle_core_dep)
