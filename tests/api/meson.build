executable('embedding', 'embedding.c', dependencies: [heddle_dep, threads],
  link_args: '-Wl,--allow-shlib-undefined')
