// The routines are IR text, so that the code generator treats them like any other function.
#include "be_amdgcn/object/runtime.h"

#include "be_amdgcn/object/mailbox.h"
#include "ir/text.h"

// The text below has these numbers in it.
_Static_assert(offsetof(AmdMailbox, address) == 8 && offsetof(AmdMailbox, data) == 72 &&
                   AMD_MAILBOX_ASSERT == 4 && AMD_MAILBOX_DONE == 8,
               "the mailbox has changed");

// The lock is taken and released within one trip round the outer loop, so the lanes of a wave,
// which run in step, all get their turn.
static const char take_mailbox[] =
    "heddle_ir 1\n"
    "exported variable @" AMD_MAILBOX_SYMBOL " ptr.global size 8 align 8\n"
    "internal variable @__heddle_mailbox_lock ptr.global size 4 align 4\n"
    "internal function @__heddle_call_host(i32 %call, i64 %first,"
    " i64 %second, i64 %third, i64 %fourth) i64 {\n"
    "start:\n"
    "  %box = load.align8 ptr.global @" AMD_MAILBOX_SYMBOL "\n"
    "  %size_at = ptradd ptr.global %box, i64 4\n"
    "  %address_at = ptradd ptr.global %box, i64 8\n"
    "  jump try\n"
    "try:\n"
    "  %held = cas.acquire i32 @__heddle_mailbox_lock, i32 0, i32 1\n"
    "  %mine = icmp.eq i1 %held, i32 0\n"
    "  branch %mine, fill, tried\n"
    "fill:\n";

static const char converse[] = "  jump post\n"
                               "post:\n"
                               "  %message = phi i32 fill: %call, copied: i32 5\n"
                               "  store.align4.release.system %box, %message\n"
                               "  jump wait\n"
                               "wait:\n"
                               "  sleep i32 200\n"
                               "  %state = load.align4.acquire.system i32 %box\n"
                               "  %waiting = icmp.ule i1 %state, i32 5\n"
                               "  branch %waiting, wait, answered\n"
                               "answered:\n"
                               "  %address = load.align8.volatile i64 %address_at\n"
                               "  %size = load.align4.volatile i32 %size_at\n"
                               "  %source = bitcast ptr %address\n"
                               "  %is_string = icmp.eq i1 %state, i32 7\n"
                               "  %done = icmp.eq i1 %state, i32 8\n"
                               "  branch %done, unlock, copy\n"
                               "copy:\n"
                               "  %count = phi i32 answered: i32 0, copy: %next\n"
                               "  %offset = zext i64 %count\n"
                               "  %from = ptradd ptr %source, %offset\n"
                               "  %byte = load i8 %from\n"
                               "  %data_offset = add i64 %offset, i64 72\n"
                               "  %to = ptradd ptr.global %box, %data_offset\n"
                               "  store %to, %byte\n"
                               "  %next = add i32 %count, i32 1\n"
                               "  %is_zero = icmp.eq i1 %byte, i8 0\n"
                               "  %string_ends = and i1 %is_string, %is_zero\n"
                               "  %full = icmp.uge i1 %next, %size\n"
                               "  %ends = or i1 %string_ends, %full\n"
                               "  branch %ends, copied, copy\n"
                               "copied:\n"
                               "  store.align4 %size_at, %next\n"
                               "  jump post\n"
                               "unlock:\n"
                               "  store.align4.release @__heddle_mailbox_lock, i32 0\n"
                               "  jump tried\n"
                               "tried:\n"
                               "  %result = phi i64 try: i64 0, unlock: %address\n"
                               "  sleep i32 200\n"
                               "  branch %mine, return, try\n"
                               "return:\n"
                               "  ret %result\n"
                               "}\n";

static const struct {
  const char *name, *text;
} services[] = {
    {"vprintf", "(ptr %format, ptr %arguments) i32 {\n"
                "start:\n"
                "  %a = bitcast i64 %format\n"
                "  %b = bitcast i64 %arguments\n"
                "  %result = call i64 @__heddle_call_host, i32 1, %a, %b, i64 0, i64 0\n"
                "  %count = trunc i32 %result\n"
                "  ret %count\n"},
    {"malloc", "(i64 %size) ptr {\n"
               "start:\n"
               "  %result = call i64 @__heddle_call_host, i32 2, %size, i64 0, i64 0, i64 0\n"
               "  %block = bitcast ptr %result\n"
               "  ret %block\n"},
    {"free", "(ptr %block) {\n"
             "start:\n"
             "  %a = bitcast i64 %block\n"
             "  %result = call i64 @__heddle_call_host, i32 3, %a, i64 0, i64 0, i64 0\n"
             "  ret\n"},
    // A trap would make HIP end the process. The host knows of the failure, and reports it.
    {"__assertfail", "(ptr %text, ptr %file, i32 %line, ptr %function, i64 %unit) {\n"
                     "start:\n"
                     "  %a = bitcast i64 %text\n"
                     "  %b = bitcast i64 %file\n"
                     "  %c = zext i64 %line\n"
                     "  %d = bitcast i64 %function\n"
                     "  %result = call i64 @__heddle_call_host, i32 4, %a, %b, %c, %d\n"
                     "  exit\n"},
};

static bool imports(const IrModule *module, const char *name) {
  const IrFunction *fn = ir_find_function(module, atom_of(module->compilation, name));
  return fn && fn->linkage == IR_IMPORTED;
}

static void store_field(Text *text, const char *value, size_t offset) {
  text_format(text, "  %%%s_at = ptradd ptr.global %%box, i64 %zu\n  store.align4 %%%s_at, %%%s\n",
              value, offset, value, value);
}

// Only an assertion needs the thread's position, which costs its kernel registers.
static void fill_mailbox(Text *text, bool with_position) {
  static const char *const arguments[] = {"first", "second", "third", "fourth"};
  static const char *const position[] = {"block_x",  "block_y",  "block_z",
                                         "thread_x", "thread_y", "thread_z"};
  for (size_t i = 0; i < COUNT_OF(arguments); i++)
    store_field(text, arguments[i], offsetof(AmdMailbox, arguments) + 8 * i);
  for (size_t i = 0; i < COUNT_OF(position) && with_position; i++) {
    text_format(text, "  %%%s = special.%s i32\n", position[i], position[i]);
    store_field(text, position[i], offsetof(AmdMailbox, block) + 4 * i);
  }
}

void amd_link_runtime(IrModule *module) {
  Compilation *compilation = module->compilation;
  bool wanted[COUNT_OF(services)], any = false;
  for (size_t i = 0; i < COUNT_OF(services); i++)
    any |= wanted[i] = imports(module, services[i].name);
  if (!any) return;

  Text text = {.arena = &compilation->arena};
  text_put(&text, take_mailbox);
  fill_mailbox(&text, imports(module, "__assertfail"));
  text_put(&text, converse);
  for (size_t i = 0; i < COUNT_OF(services); i++)
    if (wanted[i])
      text_format(&text, "exported function @%s%s}\n", services[i].name, services[i].text);
  const char *source = text_string(&text);
  ir_link(module, ir_read(compilation,
                          source_add(compilation, BUILT_IN_ROOT "runtime", source, text.length)));
  for (size_t i = 0; i < COUNT_OF(services); i++)
    if (wanted[i])
      ir_find_function(module, atom_of(compilation, services[i].name))->linkage = IR_INTERNAL;
}

bool amd_is_service(Compilation *compilation, Atom name) {
  for (size_t i = 0; i < COUNT_OF(services); i++)
    if (name == atom_of(compilation, services[i].name)) return true;
  return false;
}

bool amd_is_assertion(const IrFunction *fn) {
  return fn && fn->name == atom_of(fn->module->compilation, "__assertfail");
}

static IrRef string(IrBuilder *b, const char *text) {
  IrModule *module = b->fn->module;
  IrVariable *variable =
      ir_variable_new(module, ir_fresh_name(module, "assertion"), IR_GLOBAL_PTR, b->loc);
  variable->linkage = IR_INTERNAL;
  variable->read_only = true;
  variable->align = 1;
  variable->size = strlen(text) + 1;
  variable->data = (const uint8_t *)text;
  return ir_spacecast(b, ir_variable_address(b->fn, variable), IR_PTR);
}

void amd_fail_assertion(IrBuilder *b, const char *text) {
  IrFunction *fn = b->fn;
  Compilation *compilation = fn->module->compilation;
  Atom name = atom_of(compilation, "__assertfail");
  IrFunction *fail = ir_find_function(fn->module, name);
  SourcePosition at = source_position(compilation, b->loc);
  IrRef args[] = {string(b, text), string(b, at.path ? at.path : ""), ir_const(fn, IR_I32, at.line),
                  string(b, atom_text(compilation, fn->name)), ir_const(fn, IR_I64, 1)};
  if (!fail) {
    fail = ir_function_new(fn->module, name, IR_VOID, b->loc);
    for (size_t i = 0; i < COUNT_OF(args); i++)
      ir_add_param(fail, (IrParam){.type = ir_type_of(fn, args[i])});
  }
  ir_call(b, IR_VOID, ir_function_address(fn, fail), COUNT_OF(args), args);
  ir_stop(b, IR_EXIT);
}
