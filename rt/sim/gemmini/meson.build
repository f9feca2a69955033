# target.c is built with the systolic engine.
sim_sources += files('clock.c', 'machine.c')
