# NVIDIA's own header checks the mock's signatures, and so the runtime's use of them.
nvidia_header = '/usr/local/cuda/include/cuda.h'
if import('fs').exists(nvidia_header)
  shared_library('cuda', 'mock_driver.c',
    c_args: '-DNVIDIA_HEADER="@0@"'.format(nvidia_header),
    objects: runtime_parts.extract_objects(sim_device_sources),
    dependencies: heddle_sim_dep,
    gnu_symbol_visibility: 'hidden',
    soversion: 1)
endif
