executable('wrong-allocation', 'wrong_allocation.c', dependencies: heddle_core_dep)
