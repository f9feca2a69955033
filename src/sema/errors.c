// Errors: their messages, their back-traces, and unwinding from them.
#include "sema/internal.h"

enum {
  MAX_INSTANTIATION_DEPTH = 1024,
  MAX_STACK_BYTES = 6 << 20,
  // These two stop work that grows faster than the source, so each token adds to them.
  MAX_STEPS = 1 << 26,
  STEPS_PER_TOKEN = 64,
  MAX_MEMORY = 384 << 20,
  MEMORY_PER_TOKEN = 512,
  MAX_TRACE_NOTES = 10,
};

struct Trap {
  jmp_buf escape;
  const char **reason;
};

static void put_quoted(Sema *sema, char code, va_list *args, Text *text) {
  text_char(text, '\'');
  if (code == 'N')
    text_put(text, atom_text(sema->compilation, va_arg(*args, Atom)));
  else if (code == 'T')
    term_print(sema, va_arg(*args, const Term *), text);
  else
    decl_print(sema, va_arg(*args, const Decl *), code == 'F', text);
  text_char(text, '\'');
}

static const char *format_message(Sema *sema, const char *format, va_list *args) {
  Text text = {.arena = sema->arena};
  for (; *format; format++) {
    if (*format != '%') {
      text_char(&text, *format);
      continue;
    }
    bool is_long = *++format == 'l';
    while (*format == 'l') format++;
    switch (*format) {
    case 's': text_put(&text, va_arg(*args, const char *)); break;
    case 'd': text_signed(&text, is_long ? va_arg(*args, long long) : va_arg(*args, int)); break;
    case 'u':
      text_unsigned(&text, is_long ? va_arg(*args, unsigned long long) : va_arg(*args, unsigned));
      break;
    case '%': text_char(&text, '%'); break;
    default: put_quoted(sema, *format, args, &text);
    }
  }
  return text_string(&text);
}

// Declares `message`, from the function's own arguments.
#define FORMAT_MESSAGE()                                                                           \
  va_list args;                                                                                    \
  va_start(args, format);                                                                          \
  const char *message = format_message(sema, format, &args);                                       \
  va_end(args)

const char *sema_format(Sema *sema, const char *format, ...) {
  FORMAT_MESSAGE();
  return message;
}

static bool is_silent(const Sema *sema) { return sema->context.is_quiet || sema->context.is_muted; }

static bool wants_reason(const Sema *sema) {
  return sema->trap && sema->trap->reason && !*sema->trap->reason;
}

static bool is_instantiation(const Decl *subject) {
  return subject && (subject->kind == DECL_TEMPLATE || decl_is_instantiated(subject));
}

static bool is_traced(const Activity *activity) {
  return activity->loc && is_instantiation(activity->subject);
}

// A long trace keeps its two ends.
static void add_back_trace(Sema *sema) {
  uint32_t count = 0, index = 0;
  for (const Activity *at = sema->context.activity; at; at = at->outer) count += is_traced(at);
  for (const Activity *at = sema->context.activity; at; at = at->outer) {
    if (!is_traced(at)) continue;
    if (index < MAX_TRACE_NOTES / 2 || count - index <= MAX_TRACE_NOTES / 2) {
      const char *format = at->loudness == QUIET ? "while substituting template arguments into %D"
                                                 : "in the instantiation of %D, required here";
      diag_note(sema->compilation, at->loc, "%s", sema_format(sema, format, at->subject));
    } else if (index == MAX_TRACE_NOTES / 2) {
      diag_note(sema->compilation, at->loc, "(skipping %u instantiations)",
                count - MAX_TRACE_NOTES);
    }
    index++;
  }
}

// Each instantiation of a template would otherwise say the same again.
static bool is_repeat(Sema *sema, Loc loc, const char *message) {
  uint64_t key = hash_mix(hash_bytes(message, strlen(message)), loc) >> 1;
  return (*map_slot(sema->arena, &sema->tables->reported, key))++;
}

static void report(Sema *sema, Loc loc, const char *message) {
  if (!loc) loc = sema->recent_loc;
  if (is_silent(sema)) {
    *sema->trap->reason = message;
    return;
  }
  sema->tables->has_open_report = !is_repeat(sema, loc, message);
  sema->tables->has_repeated = !sema->tables->has_open_report;
  if (sema->tables->has_open_report) diag_error(sema->compilation, loc, "%s", message);
}

void sema_report(Sema *sema, Loc loc, const char *format, ...) {
  if (is_silent(sema) && !wants_reason(sema)) return;
  FORMAT_MESSAGE();
  report(sema, loc, message);
}

void sema_error(Sema *sema, Loc loc, const char *format, ...) {
  if (!is_silent(sema) || wants_reason(sema)) {
    FORMAT_MESSAGE();
    report(sema, loc, message);
  }
  sema_fail(sema);
}

void sema_note(Sema *sema, Loc loc, const char *format, ...) {
  if (is_silent(sema) || sema->tables->has_repeated) return;
  FORMAT_MESSAGE();
  diag_note(sema->compilation, loc, "%s", message);
}

void sema_warning(Sema *sema, Loc loc, const char *format, ...) {
  if (sema->context.is_quiet) return;
  FORMAT_MESSAGE();
  sema->tables->has_repeated = is_repeat(sema, loc, message);
  if (sema->tables->has_repeated) return;
  diag_warning(sema->compilation, loc, "%s", message);
  add_back_trace(sema);
}

void sema_fail(Sema *sema) {
  if (!is_silent(sema)) {
    if (sema->tables->has_open_report) add_back_trace(sema);
    sema->tables->has_open_report = false;
    Loc loc = sema->context.activity ? sema->context.activity->loc : 0;
    DIAG_REQUIRE(sema->compilation, loc, sema->compilation->diagnostics.error_count);
  }
  if (!sema->trap) compilation_abandon(sema->compilation);
  _longjmp(sema->trap->escape, 1);
}

// Runs `work` in the context `inner`.
static bool guard(Sema *sema, const Context *inner, const char **reason, Work *work, void *user) {
  Parser *parser = &sema->tables->parser;
  const Context context = sema->context;
  StackEntry *const top = parser->top;
  const unsigned depth = parser->depth;
  Trap *const outer = sema->trap;
  Trap trap;
  trap.reason = reason;
  if (reason) *reason = NULL;
  sema->trap = &trap;
  sema->context = *inner;
  if (_setjmp(trap.escape)) {
    parser->top = top;
    parser->depth = depth;
    sema->trap = outer;
    sema->context = context;
    if (trap.reason && !*trap.reason) *trap.reason = "it depends on an invalid declaration";
    return false;
  }
  work(sema, user);
  sema->trap = outer;
  sema->context = context;
  return true;
}

bool sema_try(Sema *sema, Work *work, void *user) {
  return guard(sema, &sema->context, NULL, work, user);
}

bool sema_try_quietly(Sema *sema, Work *work, void *user, const char **reason) {
  Context context = sema->context;
  context.is_quiet = true;
  return guard(sema, &context, reason, work, user);
}

void sema_exceed(Sema *sema, Loc loc, const char *message) {
  diag_error(sema->compilation, loc, "%s", message);
  add_back_trace(sema);
  compilation_abandon(sema->compilation);
}

static void check_growth(Sema *sema, Loc loc) {
  uint64_t tokens = (uint64_t)(sema->last_token - sema->tokens);
  if (++sema->steps > MAX_STEPS + tokens * STEPS_PER_TOKEN)
    sema_exceed(sema, loc,
                sema_format(sema, "checking the file takes more than the limit of %d steps here",
                            MAX_STEPS));
  if (sema->compilation->heap.size > MAX_MEMORY + tokens * MEMORY_PER_TOKEN)
    sema_exceed(sema, loc,
                sema_format(sema, "checking the file takes more than the limit of %d MiB here",
                            MAX_MEMORY >> 20));
}

void sema_check_stack(Sema *sema, Loc loc) {
  if (loc) sema->recent_loc = loc;
  check_growth(sema, sema->recent_loc);
  if (sema->stack_base - (char *)__builtin_frame_address(0) > MAX_STACK_BYTES)
    sema_exceed(sema, loc,
                sema_format(sema, "this nests too deeply: it needs more than %d MiB of stack",
                            MAX_STACK_BYTES >> 20));
}

bool sema_run(Sema *sema, Activity activity, Work *work, void *user) {
  sema_check_stack(sema, activity.loc);
  if (!activity.outer) activity.outer = sema->context.activity;
  activity.depth =
      (activity.outer ? activity.outer->depth : 0) + is_instantiation(activity.subject);
  Context context = {
      .scope = activity.scope,
      .is_quiet = activity.loudness == QUIET,
      .is_muted = activity.loudness == MUTED || sema->context.is_muted,

      .activity = &activity,
  };
  if (activity.depth > MAX_INSTANTIATION_DEPTH)
    sema_exceed(sema, activity.loc,
                sema_format(sema, "template instantiation nests more than %d deep",
                            MAX_INSTANTIATION_DEPTH));
  return guard(sema, &context, activity.reason, work, user);
}

bool sema_run_if_readable(Sema *sema, Activity activity, Work *work, void *user) {
  sema->tables->met_unknown_name = false;
  activity.loudness = MUTED;
  if (sema_run(sema, activity, work, user)) return true;
  if (sema->tables->met_unknown_name || sema->context.is_muted) return false;
  activity.loudness = LOUD;
  return sema_run(sema, activity, work, user);
}

void sema_run_once(Sema *sema, Progress *progress, Activity activity, Work *work, void *user) {
  if (*progress == PROGRESS_NONE) {
    *progress = PROGRESS_STARTED;
    // What failed without a word is tried again when it is next needed.
    if (sema_run(sema, activity, work, user))
      *progress = PROGRESS_DONE;
    else
      *progress = sema->context.is_muted ? PROGRESS_NONE : PROGRESS_FAILED;
  }
  if (*progress != PROGRESS_DONE) sema_fail(sema);
}
