// The rule for global memory: a byte has at most one writing thread, and no other thread reads it.
// It is checked exactly, over all the blocks that each symbolic one stands for.
#include <stdlib.h>

#include "opt/raise/machine.h"

#define MAX_SPAN (INT64_C(1) << 33)

enum { MAX_RUNS = 1 << 28 };

// A run of bytes, repeated for each block of a box.
typedef struct Footprint {
  const Object *object;
  bool writes;
  Loc loc;
  int64_t offset, size;
  const Form *form;
  const Box *box;
} Footprint;

static int compare_accesses(const void *left, const void *right) {
  const Access *a = left, *b = right;
  return a->form != b->form ? (a->form > b->form) - (a->form < b->form)
                            : (a->offset > b->offset) - (a->offset < b->offset);
}

static void add(Raiser *r, Footprints *footprints, const Box *box, const Access *access,
                bool writes) {
  const Form *form = term_form(r, access->form);
  Footprint *last = footprints->count ? &VEC_LAST(*footprints) : NULL;
  bool same_form = last && last->box == box && memcmp(last->form, form, sizeof *form) == 0;
  int64_t end = access->offset + ir_bytes(access->type);
  if (same_form && last->writes == writes && access->offset >= last->offset &&
      (writes ? access->offset == last->offset + last->size
              : access->offset <= last->offset + last->size)) {
    last->size = MAX_OF(last->size, end - last->offset);
    return;
  }
  VEC_PUSH(&r->lasting, *footprints,
           {form->object, writes, access->loc, access->offset, end - access->offset,
            same_form ? last->form : arena_copy(&r->lasting, form, sizeof *form), box});
}

void raise_note_footprints(Raiser *r, Footprints *footprints) {
  const Box *box = arena_copy(&r->lasting, &r->box, sizeof r->box);
  VEC_EACH (each, r->objects) {
    Object *object = *each;
    if (!object->is_written && r->is_whole_grid) continue;
    if (object->reads.count)
      qsort(object->reads.items, object->reads.count, sizeof(Access), compare_accesses);
    VEC_EACH (read, object->reads) {
      const Write *write = raise_find_write(r, read->form, read->offset);
      if (!write || write->access.thread != read->thread || write->access.is_atomic ||
          ir_bits(write->access.type) < ir_bits(read->type))
        add(r, footprints, box, read, false);
    }
    object->was_lost |= object->has_lost_reads;
  }
  if (r->writes.count) qsort(r->writes.items, r->writes.count, sizeof(Write), compare_accesses);
  VEC_EACH (write, r->writes) add(r, footprints, box, &write->access, true);
}

typedef struct Marks {
  BitSet written;
  TensorSpan span;
  int64_t runs_left;
} Marks;

// Whether any of the bytes is marked already. A write marks them.
static bool collides(Marks *marks, const Footprint *footprint, uint32_t symbol, int64_t offset) {
  if (symbol < footprint->box->symbol_count) {
    int64_t step = footprint->form->steps[symbol];
    int64_t count = step || footprint->writes ? footprint->box->symbols[symbol].extent : 1;
    for (int64_t i = 0; i < count; i++)
      if (collides(marks, footprint, symbol + 1, offset + i * step)) return true;
    return false;
  }
  int64_t end = MIN_OF(offset + footprint->size, marks->span.end) - marks->span.first;
  for (int64_t at = MAX_OF(offset - marks->span.first, 0); at < end; at = (at | 63) + 1) {
    uint64_t bits = low_bits(MIN_OF(end - at, 64)) << at % 64,
             *word = &marks->written.words[at / 64];
    if (*word & bits) return true;
    if (footprint->writes) *word |= bits;
  }
  return --marks->runs_left < 0;
}

static void check_object(Raiser *r, const Footprints *footprints, const Object *object) {
  Marks marks = {.span = {INT64_MAX, INT64_MIN}, MAX_RUNS};
  VEC_EACH (each, *footprints) {
    if (each->object != object || !each->writes) continue;
    r->loc = each->loc;
    marks.span.first = MIN_OF(marks.span.first, each->offset + each->form->least);
    marks.span.end = MAX_OF(marks.span.end, each->offset + each->form->greatest + each->size);
  }
  if (marks.span.first > marks.span.end) return;
  int64_t size = marks.span.end - marks.span.first;
  if (object->was_lost || size > MAX_SPAN) REFUSE(r, "its output is too large to check for races");
  marks.written.words = ARENA_ARRAY(&r->arena, uint64_t, size / 64 + 1);
  for (int writes = 1; writes >= 0; writes--)
    VEC_EACH (each, *footprints) {
      if (each->object != object || each->writes != writes) continue;
      if (!collides(&marks, each, 0, each->offset)) continue;
      r->loc = each->loc;
      raise_stop(r, STOP_IRREGULAR,
                 marks.runs_left < 0 ? "its output is too scattered to check for races"
                 : writes            ? "several threads write the same global memory"
                                     : "it reads global memory that another thread writes");
    }
}

void raise_check_footprints(Raiser *r, const Footprints *footprints) {
  VEC_EACH (object, r->objects) check_object(r, footprints, *object);
}
