runtime_sources += files('hip.c', 'hip_module.c')
