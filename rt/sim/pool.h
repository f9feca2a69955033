// Worker threads, started when first needed.
#pragma once

enum { SIM_MAX_THREADS = 256 };

typedef struct SimPool SimPool;

SimPool *sim_pool_create(unsigned thread_count); // which counts the caller of sim_pool_run
void sim_pool_destroy(SimPool *pool);

// Calls `work` on this thread, and on up to `helpers` others as they come free. Returns when every
// call has. Several threads may run jobs at once.
void sim_pool_run(SimPool *pool, unsigned helpers, void (*work)(void *), void *job);
