// Runs Lemon's tables, in place of its own loop: that lets nested parses share a stack, and lets the
// feeder ask what is legal and try a reading out. This is the only file that knows Lemon's
// internals, and it is included at the end of the generated parser.

enum { STACK_ENTRIES = 16384, LOOKAHEAD_ENTRIES = 16 };

struct StackEntry {
  yyStackEntry entry;
};

void automaton_make_stack(Parser *parser) {
  parser->top = arena_take(&parser->compilation->arena, STACK_ENTRIES * sizeof(StackEntry));
  parser->limit = parser->top + STACK_ENTRIES - LOOKAHEAD_ENTRIES;
}

static void check_room(Parser *parser, const StackEntry *top, const Token *at) {
  if (top >= parser->limit)
    feeder_error(parser, at, "this nests too deeply: the parser holds %d symbols", STACK_ENTRIES);
}

Automaton automaton_start(Parser *parser, const Token *at, bool is_trial) {
  // An action that starts a parse has yet to store its own result, just above the top.
  StackEntry *below = parser->top, *base = below + 2;
  check_room(parser, base, at);
  base->entry.stateno = 0;
  parser->top = base;
  return (Automaton){.parser = parser, .below = below, .base = base, .top = base, .is_trial = is_trial};
}

Automaton automaton_fork(const Automaton *original, const Token *at) {
  Automaton fork = automaton_start(original->parser, at, true);
  ptrdiff_t height = original->top - original->base;
  check_room(fork.parser, fork.base + height, at);
  memcpy(fork.base, original->base, (size_t)(height + 1) * sizeof(StackEntry));
  fork.parser->top = fork.top = fork.base + height;
  return fork;
}

bool automaton_accepts(const Automaton *automaton, int terminal) {
  if (terminal == TERMINAL_NONE) return false;
  // The states that reductions push lie over the real stack, which stays as it is.
  YYACTIONTYPE pushed[LOOKAHEAD_ENTRIES];
  int count = 0;
  const StackEntry *top = automaton->top;
  YYACTIONTYPE action = top->entry.stateno;
  while ((action = yy_find_shift_action((YYCODETYPE)terminal, action)) >= YY_MIN_REDUCE) {
    unsigned rule = action - YY_MIN_REDUCE;
    count += yyRuleInfoNRhs[rule];
    if (count < 0) top += count, count = 0;
    action = yy_find_reduce_action(count ? pushed[count - 1] : top->entry.stateno, yyRuleInfoLhs[rule]);
    pushed[count++] = action;
  }
  return action != YY_ERROR_ACTION;
}

static void reduce(Automaton *automaton, unsigned rule, int terminal, Lexeme lexeme) {
  if (automaton->is_trial) {
    automaton->top += yyRuleInfoNRhs[rule] + 1;
    automaton->top->entry.stateno =
        yy_find_reduce_action(automaton->top[-1].entry.stateno, yyRuleInfoLhs[rule]);
  } else {
    yyParser lemon;
    lemon.yytos = &automaton->top->entry;
    yy_reduce(&lemon, rule, terminal, lexeme, automaton);
    automaton->top = (StackEntry *)lemon.yytos;
  }
  automaton->parser->top = automaton->top;
}

void automaton_feed(Automaton *automaton, int terminal, Lexeme lexeme, const Token *at) {
  check_room(automaton->parser, automaton->top, at);
  for (;;) {
    YYACTIONTYPE action = yy_find_shift_action((YYCODETYPE)terminal, automaton->top->entry.stateno);
    if (action >= YY_MIN_REDUCE) {
      reduce(automaton, action - YY_MIN_REDUCE, terminal, lexeme);
      continue;
    }
    if (action > YY_MAX_SHIFTREDUCE) return; // accepted
    if (action > YY_MAX_SHIFT) action += YY_MIN_REDUCE - YY_MIN_SHIFTREDUCE;
    automaton->parser->top = ++automaton->top;
    automaton->top->entry.stateno = action;
    automaton->top->entry.minor.yy0 = lexeme;
    return;
  }
}

Syntax *automaton_operand(const Automaton *automaton) {
  return automaton->top[-1].entry.minor.yy0.syntax;
}
