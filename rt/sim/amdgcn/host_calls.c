// A call that needs a thread's memory is tried again from its start each time more has arrived, so
// the host never waits for the device.
#include "rt/sim/amdgcn/host_calls.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "rt/sim/print.h"

struct HostCallCopy {
  HostCallCopy *next;
  uint64_t address;
  uint32_t size;
  uint8_t data[sizeof((AmdMailbox *)0)->data];
};

typedef struct Attempt {
  HostCalls *calls;
  AmdMailboxState reply;
} Attempt;

// Text is first read a byte at a time, so one missing byte stands for a string.
static bool read_copied(void *user, uint64_t address, void *out, size_t size) {
  Attempt *attempt = user;
  AmdMailbox *mailbox = attempt->calls->mailbox;
  for (size_t done = 0; done < size; done++) {
    const HostCallCopy *copy = attempt->calls->copies;
    while (copy && address + done - copy->address >= copy->size) copy = copy->next;
    if (!copy) {
      attempt->reply = size == 1 ? AMD_MAILBOX_COPY_STRING : AMD_MAILBOX_COPY;
      mailbox->address = address + done;
      mailbox->size = size == 1 ? sizeof mailbox->data : MIN_OF(size - done, sizeof mailbox->data);
      return false;
    }
    ((uint8_t *)out)[done] = copy->data[address + done - copy->address];
  }
  return true;
}

static bool has_string(Attempt *attempt, uint64_t address) {
  for (char c = address != 0; c; address++)
    if (!read_copied(attempt, address, &c, 1)) return false;
  return true;
}

static void keep_copy(HostCalls *calls) {
  const AmdMailbox *mailbox = calls->mailbox;
  HostCallCopy *copy = malloc(sizeof *copy);
  if (!copy) {
    sim_fault_set(&calls->fault, SIM_OUT_OF_MEMORY, "out of memory in a call from the device");
    calls->call = AMD_MAILBOX_DONE;
    return;
  }
  uint32_t size = MIN_OF(mailbox->size, sizeof copy->data);
  *copy = (HostCallCopy){calls->copies, mailbox->address, size};
  memcpy(copy->data, mailbox->data, size);
  calls->copies = copy;
}

void host_calls_forget(HostCalls *calls) {
  for (HostCallCopy *copy; (copy = calls->copies); free(copy)) calls->copies = copy->next;
}

static AmdMailboxState try_call(HostCalls *calls) {
  AmdMailbox *mailbox = calls->mailbox;
  const uint64_t *arguments = mailbox->arguments;
  Attempt attempt = {calls, AMD_MAILBOX_DONE};
  SimReader reader = {read_copied, &attempt};
  int32_t printed;
  if (calls->call == AMD_MAILBOX_MALLOC) {
    mailbox->address = sim_heap_allocate(calls->heap, calls->memory, arguments[0]);
  } else if (calls->call == AMD_MAILBOX_FREE) {
    sim_heap_free(calls->heap, arguments[0], &calls->fault);
  } else if (calls->call == AMD_MAILBOX_PRINTF) {
    if (sim_print_formatted(reader, arguments[0], arguments[1], &printed))
      mailbox->address = (uint32_t)printed;
  } else if (calls->call == AMD_MAILBOX_ASSERT && has_string(&attempt, arguments[0]) &&
             has_string(&attempt, arguments[1]) && has_string(&attempt, arguments[3])) {
    SimPlace place = {0};
    memcpy(place.block, mailbox->block, sizeof place.block);
    memcpy(place.thread, mailbox->thread, sizeof place.thread);
    sim_print_assertion(reader, arguments[0], arguments[1], arguments[2], arguments[3], &place);
    calls->fault = (SimFault){SIM_ASSERT};
  }
  return attempt.reply;
}

bool host_calls_serve(HostCalls *calls) {
  uint32_t state = __atomic_load_n(&calls->mailbox->state, __ATOMIC_ACQUIRE);
  if (state < AMD_MAILBOX_PRINTF || state > AMD_MAILBOX_COPIED) return false;
  if (state == AMD_MAILBOX_COPIED)
    keep_copy(calls);
  else
    calls->call = state;
  state = try_call(calls);
  if (calls->fault.error) *calls->error = calls->fault.error;
  if (state == AMD_MAILBOX_DONE) host_calls_forget(calls);
  __atomic_store_n(&calls->mailbox->state, state, __ATOMIC_RELEASE);
  return true;
}
