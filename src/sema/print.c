// Types and names as C++ source, for messages.
#include "sema/lookup/lookup.h"

// Types can grow exponentially with the source, so a message shows only their start.
enum { MAX_MESSAGE_LENGTH = 2000 };

typedef struct Printer {
  Sema *sema;
  Text *out;
  uint32_t limit;
  const Template *template; // whose parameters' names to use
} Printer;

static void print_term(Printer *printer, const Term *term);
static void print_decl(Printer *printer, const Decl *decl);

static void put(Printer *printer, const char *text) {
  if (printer->out->length < printer->limit) text_put(printer->out, text);
}

static void put_atom(Printer *printer, Atom atom) {
  put(printer, atom_text(printer->sema->compilation, atom));
}

static void print_items(Printer *printer, const Term *list, bool *is_first) {
  for (uint32_t i = 0; i < list->count; i++) {
    if (list->items[i]->kind == TERM_PACK) {
      print_items(printer, list->items[i], is_first);
      continue;
    }
    if (!*is_first) put(printer, ", ");
    *is_first = false;
    print_term(printer, list->items[i]);
  }
}

static void print_arguments(Printer *printer, const Term *arguments) {
  if (!arguments) return;
  put(printer, "<");
  print_items(printer, arguments, &(bool){true});
  put(printer, ">");
}

static void print_unqualified(Printer *printer, const Decl *decl) {
  if (decl->name == ATOM_CONSTRUCTOR || decl->name == ATOM_DESTRUCTOR) {
    put(printer, decl->name == ATOM_DESTRUCTOR ? "~" : "");
    put_atom(printer, decl->parent->name);
  } else if (decl->name == ATOM_CONVERSION) {
    put(printer, "operator ");
    print_term(printer, decl_function((Decl *)decl)->type->target);
    return;
  } else if (decl->name || decl->linkage_name) {
    put_atom(printer, decl->name ? decl->name : decl->linkage_name);
  } else if (decl->kind == DECL_CLASS && decl->record.closure) {
    put(printer, arena_format(printer->sema->arena, "(lambda at line %u)",
                              source_position(printer->sema->compilation, decl_loc(decl)).line));
  } else {
    put(printer, "(unnamed)");
  }
  print_arguments(printer, decl->arguments);
}

static void print_decl(Printer *printer, const Decl *decl) {
  const Decl *parent = decl->kind == DECL_ARGUMENT ? NULL : decl->parent;
  if (parent && parent->kind == DECL_ENUM && !parent->enumeration.is_scoped)
    parent = parent->parent;
  while (parent && parent->parent && parent->kind == DECL_NAMESPACE &&
         (!parent->name || parent->is_inline))
    parent = parent->parent;
  if (parent && parent->parent && parent->kind != DECL_FUNCTION) {
    print_decl(printer, parent);
    put(printer, "::");
  }
  print_unqualified(printer, decl);
}

static void print_qualifiers(Printer *printer, unsigned qualifiers, const char *const words[4]) {
  put(printer, words[qualifiers & 3]);
}

static const char *const leading[] = {"", "const ", "volatile ", "const volatile "};
static const char *const trailing[] = {"", " const", " volatile", " const volatile"};

static const Decl *enumerator_of(const Term *term) {
  const Entry *entry = term->target->kind == TYPE_ENUM ? term->target->decl->scope->entries : NULL;
  while (entry && !(entry->decls.count && entry->decls.items[0]->term == term)) entry = entry->next;
  return entry ? entry->decls.items[0] : NULL;
}

static void print_integer(Printer *printer, const Term *term) {
  const Type *type = term->target;
  const Decl *enumerator = enumerator_of(term);
  if (enumerator) {
    print_decl(printer, enumerator);
  } else if (type->kind == TYPE_BOOL) {
    put(printer, term->bits ? "true" : "false");
  } else if (type_is_integer(type) || type->kind == TYPE_ENUM) {
    const char *format = type_is_signed(type) ? "%lld" : "%llu";
    put(printer, sema_format(printer->sema, format, term->bits));
  } else if (type_is_floating(type)) {
    put(printer, arena_format(printer->sema->arena, "%g", term_real_value(term)));
  } else {
    put(printer, "nullptr");
  }
}

static void print_parameter(Printer *printer, const Term *term) {
  const Template *template = printer->template;
  if (template && term->length < template->parameters.count &&
      template->parameters.items[term->length].name)
    put_atom(printer, template->parameters.items[term->length].name);
  else
    put(printer, sema_format(printer->sema, "T%llu", term->length + 1));
}

static void print_leaf(Printer *printer, const Term *term) {
  static const char *const basic_names[TYPE_BASIC_COUNT] = {"void",
                                                            "bool",
                                                            "char",
                                                            "signed char",
                                                            "unsigned char",
                                                            "char8_t",
                                                            "char16_t",
                                                            "char32_t",
                                                            "wchar_t",
                                                            "short",
                                                            "unsigned short",
                                                            "int",
                                                            "unsigned int",
                                                            "long",
                                                            "unsigned long",
                                                            "long long",
                                                            "unsigned long long",
                                                            "__int128",
                                                            "unsigned __int128",
                                                            "__bf16",
                                                            "_Float16",
                                                            "float",
                                                            "double",
                                                            "long double",
                                                            "std::nullptr_t",
                                                            "auto",
                                                            "decltype(auto)",
                                                            "(overloaded function or braced list)"};
  print_qualifiers(printer, term->qualifiers, leading);
  switch (term->kind) {
  case TYPE_VECTOR:
    print_term(printer, term->target);
    put(printer, sema_format(printer->sema, " (vector of %llu)", term->length));
    break;
  case TERM_ADDRESS:
    put(printer, type_is_reference(term->target) ? "" : "&");
    print_decl(printer, term->decl);
    break;
  case TERM_INTEGER: print_integer(printer, term); break;
  case TERM_PACK: print_arguments(printer, term); break;
  case TERM_PARAMETER: print_parameter(printer, term); break;
  case TERM_EXPANSION:
    print_term(printer, term->target);
    put(printer, "...");
    break;
  case TYPE_TEMPLATE_ID:
  case TYPE_MEMBER_OF:
    print_term(printer, term->target);
    put(printer, term->name ? "::" : "");
    put_atom(printer, term->name);
    print_arguments(printer, term->other);
    break;
  case TYPE_COMPUTED: put(printer, "decltype(...)"); break;
  case TERM_COMPUTED: put(printer, "(...)"); break;
  default:
    if (term->decl)
      print_decl(printer, term->decl);
    else
      put(printer, basic_names[term->kind]);
  }
}

static bool is_indirect(const Type *type) {
  return type->kind >= TYPE_POINTER && type->kind <= TYPE_MEMBER_POINTER;
}
static bool has_suffix(const Type *type) {
  return type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION;
}

// A declarator has a part before the name and a part after it.
static void print_before(Printer *printer, const Type *type) {
  if (!is_indirect(type) && !has_suffix(type)) {
    print_leaf(printer, type);
    return;
  }
  print_before(printer, type->target);
  if (!is_indirect(type)) return;
  put(printer, has_suffix(type->target)                                 ? " ("
               : is_indirect(type->target) && !type->target->qualifiers ? ""
                                                                        : " ");
  if (type->kind == TYPE_MEMBER_POINTER) {
    print_term(printer, type->other);
    put(printer, "::");
  }
  put(printer, type->kind == TYPE_LVALUE_REFERENCE   ? "&"
               : type->kind == TYPE_RVALUE_REFERENCE ? "&&"
                                                     : "*");
  put(printer, trailing[type->qualifiers] + (type->qualifiers != 0));
}

static void print_signature(Printer *printer, const Type *type) {
  put(printer, "(");
  print_items(printer, type, &(bool){true});
  put(printer, !type->signature.is_variadic ? ")" : type->count ? ", ...)" : "...)");
  print_qualifiers(printer, type->signature.qualifiers, trailing);
  put(printer, (const char *const[]){"", " &", " &&"}[type->signature.ref]);
}

static void print_after(Printer *printer, const Type *type) {
  for (; is_indirect(type) || has_suffix(type); type = type->target) {
    if (type->kind == TYPE_FUNCTION) {
      print_signature(printer, type);
      put(printer, type->signature.is_noexcept ? " noexcept" : "");
    } else if (type->kind == TYPE_ARRAY) {
      put(printer, "[");
      if (type->other) print_term(printer, type->other);
      put(printer, "]");
    } else if (has_suffix(type->target)) {
      put(printer, ")");
    }
  }
}

static void print_term(Printer *printer, const Term *term) {
  if (printer->out->length >= printer->limit) return;
  print_before(printer, term);
  print_after(printer, term);
}

static void finish(const Printer *printer) {
  if (printer->out->length >= printer->limit) text_put(printer->out, "...");
}

void term_print(Sema *sema, const Term *term, Text *out) {
  Printer printer = {sema, out, out->length + MAX_MESSAGE_LENGTH};
  print_term(&printer, term);
  finish(&printer);
}

const char *term_describe(Sema *sema, const Term *term, const Decl *template) {
  Text text = {.arena = sema->arena};
  Printer printer = {sema, &text, MAX_MESSAGE_LENGTH, &template->generic};
  print_term(&printer, term);
  return text_string(&text);
}

void decl_print(Sema *sema, const Decl *decl, bool with_signature, Text *out) {
  Printer printer = {sema, out, out->length + MAX_MESSAGE_LENGTH};
  if (decl->kind == DECL_TEMPLATE) printer.template = &decl->generic;
  print_decl(&printer, decl);
  const Decl *function = decl_function((Decl *)decl);
  if (with_signature && function) print_signature(&printer, function->type);
  finish(&printer);
}
