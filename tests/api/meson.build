executable('embedding', 'embedding.c', dependencies: [heddle_dep, threads])
