executable('run-gemmini', 'run_gemmini.c',
  dependencies: [heddle_sim_dep, dependency('dl')],
  override_options: ['optimization=2'],
  export_dynamic: true)
