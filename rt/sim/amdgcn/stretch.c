// Keeps the stretches that a kernel's waves have run, so that later waves skip the pipeline's
// model.
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/map.h"
#include "rt/sim/amdgcn/pipeline.h"

// Past the limit, waves work out each new stretch afresh.
enum { BUCKETS = 4096, BYTE_LIMIT = 16 << 20 };

typedef struct LoneStretch {
  Stretch stretch;
  PipelineState after;
  char problem[PROBLEM_BYTES];
} LoneStretch;

void amdsim_stretches_init(Stretches *stretches) {
  static const PipelineState idle;
  *stretches = (Stretches){PTHREAD_MUTEX_INITIALIZER, .start.after = &idle};
}

void amdsim_stretches_free(Stretches *stretches) {
  for (size_t i = 0; stretches->buckets && i < BUCKETS; i++)
    for (const Stretch *stretch = stretches->buckets[i], *next; stretch; stretch = next) {
      next = stretch->chained;
      free((void *)stretch);
    }
  free(stretches->buckets);
  tdestroy(stretches->states, free);
}

static int compare_states(const void *a, const void *b) {
  const PipelineState *left = a, *right = b;
  if (left->size != right->size) return left->size < right->size ? -1 : 1;
  return memcmp(a, b, left->size);
}

static const PipelineState *keep_state(Stretches *stretches, const PipelineState *state) {
  PipelineState **found = tfind(state, &stretches->states, compare_states);
  if (found) return *found;
  void *copy = malloc(state->size);
  stretches->bytes += state->size;
  if (copy && tsearch(memcpy(copy, state, state->size), &stretches->states, compare_states))
    return copy;
  free(copy);
  return NULL;
}

static _Atomic(const Stretch *) *bucket_of(const Stretches *stretches, const Stretch *key) {
  uint64_t hash = hash_mix((uintptr_t)key->first + key->delay, (uintptr_t)key->before);
  return &stretches->buckets[hash % BUCKETS];
}

static const Stretch *find(const Stretches *stretches, const Stretch *key) {
  const Stretch *known = stretches->bytes ? *bucket_of(stretches, key) : NULL;
  while (known &&
         (known->first != key->first || known->before != key->before || known->delay != key->delay))
    known = known->chained;
  return known;
}

// Returns null if memory has run out. The buckets exist once `bytes` is not zero.
static const Stretch *keep(Stretches *stretches, const LoneStretch *lone) {
  const Stretch *known = find(stretches, &lone->stretch);
  if (known) return known;
  if (!stretches->buckets) stretches->buckets = calloc(BUCKETS, sizeof *stretches->buckets);
  const PipelineState *after = stretches->buckets ? keep_state(stretches, &lone->after) : NULL;
  Stretch *kept = after ? malloc(sizeof *kept) : NULL;
  if (!kept) return NULL;
  memcpy(kept, &lone->stretch, sizeof *kept);
  kept->after = after;
  kept->chained = *bucket_of(stretches, kept);
  *bucket_of(stretches, kept) = kept;
  stretches->bytes += sizeof *kept;
  return kept;
}

static const Stretch *work_out(Wave *wave, const Stretch *key, bool may_keep) {
  Stretches *stretches = wave->block->dispatch->stretches;
  if (!wave->own_stretch) wave->own_stretch = malloc(sizeof(LoneStretch));
  LoneStretch *lone = (LoneStretch *)wave->own_stretch;
  if (!lone) return NULL;
  memcpy(&lone->stretch, key, sizeof *key);
  amdsim_follow(wave->block->dispatch, &lone->stretch, &lone->after, lone->problem);
  lone->stretch.after = &lone->after;
  lone->stretch.problem = *lone->problem ? lone->problem : NULL;
  if (!may_keep || *lone->problem || stretches->bytes > BYTE_LIMIT) return &lone->stretch;
  pthread_mutex_lock(&stretches->lock);
  const Stretch *kept = keep(stretches, lone);
  pthread_mutex_unlock(&stretches->lock);
  return kept ? kept : &lone->stretch;
}

const Stretch *amdsim_next_stretch(Wave *wave, const Step *first, uint32_t delay) {
  Stretch *previous = (Stretch *)wave->stretch;
  Stretch key = {first, .before = previous->after, .delay = delay};
  if (previous == wave->own_stretch) return work_out(wave, &key, false);
  const Stretch *next = find(wave->block->dispatch->stretches, &key);
  if (!next) next = work_out(wave, &key, true);
  _Atomic(const Stretch *) *successor = &previous->successors[first - 1 != previous->last];
  if (next != wave->own_stretch && !*successor) *successor = next;
  return next;
}
