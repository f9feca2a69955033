// The worker threads, and the list of jobs that would welcome one.
#include "rt/sim/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct Job {
  void (*work)(void *);
  void *argument;
  unsigned vacancies, running;
  struct Job *next;
} Job;

struct SimPool {
  pthread_mutex_t lock;
  pthread_cond_t posted, finished;
  Job *jobs;
  bool closing;
  unsigned limit, started;
  pthread_t threads[SIM_MAX_THREADS];
};

static void *serve(void *argument) {
  SimPool *pool = argument;
  pthread_mutex_lock(&pool->lock);
  while (!pool->closing) {
    Job *job = pool->jobs;
    while (job && !job->vacancies) job = job->next;
    if (!job) {
      pthread_cond_wait(&pool->posted, &pool->lock);
      continue;
    }
    job->vacancies--;
    job->running++;
    pthread_mutex_unlock(&pool->lock);
    job->work(job->argument);
    pthread_mutex_lock(&pool->lock);
    if (--job->running == 0) pthread_cond_broadcast(&pool->finished);
  }
  pthread_mutex_unlock(&pool->lock);
  return NULL;
}

// The program's signals are for its own threads, so workers block them all.
static void start_threads(SimPool *pool, unsigned wanted) {
  sigset_t all, saved;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &saved);
  while (pool->started < wanted &&
         !pthread_create(&pool->threads[pool->started], NULL, serve, pool))
    pool->started++;
  pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

SimPool *sim_pool_create(unsigned thread_count) {
  SimPool *pool = calloc(1, sizeof *pool);
  if (!pool) return NULL;
  pthread_mutex_init(&pool->lock, NULL);
  pthread_cond_init(&pool->posted, NULL);
  pthread_cond_init(&pool->finished, NULL);
  pool->limit = thread_count - 1;
  return pool;
}

void sim_pool_destroy(SimPool *pool) {
  pthread_mutex_lock(&pool->lock);
  pool->closing = true;
  pthread_cond_broadcast(&pool->posted);
  pthread_mutex_unlock(&pool->lock);
  for (unsigned i = 0; i < pool->started; i++) pthread_join(pool->threads[i], NULL);
  free(pool);
}

void sim_pool_run(SimPool *pool, unsigned helpers, void (*work)(void *), void *job) {
  if (helpers > pool->limit) helpers = pool->limit;
  if (!helpers) {
    work(job);
    return;
  }
  pthread_mutex_lock(&pool->lock);
  if (pool->started < helpers) start_threads(pool, helpers);
  Job posted = {work, job, helpers, 0, pool->jobs};
  pool->jobs = &posted;
  pthread_cond_broadcast(&pool->posted);
  pthread_mutex_unlock(&pool->lock);

  work(job);

  pthread_mutex_lock(&pool->lock);
  Job **link = &pool->jobs;
  while (*link != &posted) link = &(*link)->next;
  *link = posted.next;
  while (posted.running) pthread_cond_wait(&pool->finished, &pool->lock);
  pthread_mutex_unlock(&pool->lock);
}
