// The grammar of C++ for Lemon. It has no conflicts because the feeder has already decided what each
// name is and which reading an ambiguous token has: see feeder.c. Actions only build syntax.

%name grammar_
%token_prefix TERMINAL_
%token_type {Lexeme}
%default_type {Syntax *}
%extra_context {Automaton *automaton}
%stack_size 1

%include {
#define NDEBUG
#define grammar__ENGINEALWAYSONSTACK
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Warray-bounds"
#include "parse/actions.h"
}

%nonassoc IF.
%nonassoc ELSE.
%left PIPE_PIPE.
%left AMP_AMP.
%left PIPE.
%left CARET.
%left AMP.
%left EQUALITY.
%left RELATION.
%left SPACESHIP.
%left SHIFT.
%left SIGN.
%left STAR DIVISION.
%left MEMBER_SELECTOR.

start ::= phrase(P). { automaton->result = P; }

// The first terminal selects the phrase.
phrase(R) ::= START_EXPRESSION expression(E). { R = E; }
phrase(R) ::= START_EXPRESSION braces(B). { R = B; }
phrase(R) ::= START_INITIALIZER clause(C). { R = C; }
phrase(R) ::= START_CONSTANT conditional(E). { R = E; }
phrase(R) ::= START_ARGUMENTS arguments(A). { R = A; }
phrase(R) ::= START_TYPE type_id(T). { R = T; }
phrase(R) ::= START_NAME WORD(N). { R = N.syntax; }
phrase(R) ::= START_STATEMENT expression(E). { R = E; }
phrase(R) ::= START_STATEMENT declaration(D). { R = D; }
phrase(R) ::= START_DECLARATION declaration(D). { R = D; }
phrase(R) ::= START_DECLARATION typeless(D). { R = D; }
phrase(R) ::= START_DECLARATOR declarator(D). { R = D; }
phrase(R) ::= START_FUNCTION function(F). { R = F; }
phrase(R) ::= START_LAMBDA_SPECIFIERS function_tail(L). { R = L.first; }
phrase(R) ::= START_TEMPLATE_PARAMETER template_parameter(P). { R = P; }
phrase(R) ::= START_TEMPLATE_ARGUMENTS. { R = NULL; }
phrase(R) ::= START_TEMPLATE_ARGUMENTS template_arguments(L). { R = L.first; }
phrase(R) ::= START_BASES bases(L). { R = L.first; }
phrase(R) ::= START_MEMBER_INITS member_inits(L). { R = L.first; }
phrase(R) ::= START_CAPTURES captures(L). { R = L.first; }
phrase(R) ::= START_NEW_TYPE specifiers(S) new_declarator(D). { R = TYPED(TYPE_ID, S, D); }
phrase(R) ::= START_CONVERSION_TYPE specifiers(S) pointers(D). { R = TYPED(TYPE_ID, S, D); }
phrase(R) ::= START_BLOCK block(B). { R = B; }

// ---- Expressions ----

primary(R) ::= NAME|PRIMARY|STRING(P). { R = P.syntax; }
primary(R) ::= LPAREN(T) expression(E) RPAREN. { R = NODE(PARENS, T, E, NULL); }
primary(R) ::= LPAREN expression(E) OPERATOR_ELLIPSIS(T) RPAREN. { R = NODE(FOLD, T, E, NULL); }
primary(R) ::= LPAREN ELLIPSIS FOLD_OPERATOR(T) cast(E) RPAREN. { R = NODE(FOLD, T, NULL, E); }
primary(R) ::= LPAREN expression(A) OPERATOR_ELLIPSIS(T) FOLD_OPERATOR cast(B) RPAREN.
  { R = NODE(FOLD, T, A, B); }

postfix(R) ::= primary(R).
postfix(R) ::= postfix(A) LBRACKET(T) expression(B) RBRACKET. { R = NODE(SUBSCRIPT, T, A, B); }
postfix(R) ::= postfix(A) LBRACKET(T) braces(B) RBRACKET. { R = NODE(SUBSCRIPT, T, A, B); }
postfix(R) ::= postfix(F) LPAREN(T) clauses_opt(L) RPAREN. { R = NODE(CALL, T, F, L.first); }
postfix(R) ::= postfix(F) LAUNCH(T) LPAREN clauses_opt(L) RPAREN. { R = NODE(LAUNCH, T, F, L.first); }
postfix(R) ::= postfix(O) DOT|ARROW(T) MEMBER_NAME(N). { R = NODE(MEMBER, T, O, N.syntax); }
postfix(R) ::= postfix(E) STEP(T). { R = NODE(POSTFIX, T, E, NULL); }
postfix(R) ::= CAST_TYPE(T) initializer(I). { R = ABOVE(CONSTRUCT, T.syntax, I); }
postfix(R) ::= NAMED_CAST(C) LPAREN expression(E) RPAREN. { R = with_right(C.syntax, E); }
postfix(R) ::= TYPEID(T) LPAREN expression(E) RPAREN. { R = NODE(QUERY, T, E, NULL); }
postfix(R) ::= TYPEID(T) LPAREN type_id(E) RPAREN. { R = NODE(QUERY, T, E, NULL); }

unary(R) ::= postfix(R).
unary(R) ::= STEP|STAR|AMP|SIGN|NEGATION(T) cast(E). { R = NODE(UNARY, T, E, NULL); }
unary(R) ::= SIZEOF|ALIGNOF(T) unary(E). { R = NODE(QUERY, T, E, NULL); }
unary(R) ::= SIZEOF|ALIGNOF(T) LPAREN type_id(E) RPAREN. { R = NODE(QUERY, T, E, NULL); }
unary(R) ::= SIZEOF_PACK(T) LPAREN WORD(N) RPAREN. { R = NODE(SIZEOF_PACK, T, N.syntax, NULL); }
unary(R) ::= NOEXCEPT(T) LPAREN expression(E) RPAREN. { R = NODE(QUERY, T, E, NULL); }
unary(R) ::= NEW(T) new_type(Y) initializer_opt(I). { R = allocation(NODE(NEW, T, Y, I), NULL); }
unary(R) ::= NEW(T) arguments(P) new_type(Y) initializer_opt(I). { R = allocation(NODE(NEW, T, Y, I), P); }
unary(R) ::= DELETE(T) cast(E). { R = allocation(NODE(DELETE, T, E, NULL), NULL); }
unary(R) ::= DELETE(T) LBRACKET RBRACKET cast(E).
  { R = flagged(allocation(NODE(DELETE, T, E, NULL), NULL), SYNTAX_IS_ARRAY); }

new_type(R) ::= NEW_TYPE(T). { R = T.syntax; }
new_type(R) ::= LPAREN type_id(T) RPAREN. { R = T; }

cast(R) ::= unary(R).
cast(R) ::= LPAREN(T) type_id(Y) RPAREN cast(E). { R = NODE(CAST, T, Y, E); }
cast(R) ::= LPAREN(T) type_id(Y) RPAREN braces(E). { R = NODE(CAST, T, Y, E); }

binary(R) ::= cast(R).
binary(R) ::= binary(A) MEMBER_SELECTOR(T) binary(B). { R = NODE(BINARY, T, A, B); }
binary(R) ::= binary(A) STAR|DIVISION(T) binary(B). { R = NODE(BINARY, T, A, B); }
binary(R) ::= binary(A) SIGN(T) binary(B). { R = NODE(BINARY, T, A, B); }
binary(R) ::= binary(A) SHIFT(T) binary(B). { R = NODE(BINARY, T, A, B); }
binary(R) ::= binary(A) SPACESHIP(T) binary(B). { R = NODE(BINARY, T, A, B); }
binary(R) ::= binary(A) RELATION(T) binary(B). { R = NODE(BINARY, T, A, B); }
binary(R) ::= binary(A) EQUALITY(T) binary(B). { R = NODE(BINARY, T, A, B); }
binary(R) ::= binary(A) AMP(T) binary(B). { R = NODE(BINARY, T, A, B); }
binary(R) ::= binary(A) CARET(T) binary(B). { R = NODE(BINARY, T, A, B); }
binary(R) ::= binary(A) PIPE(T) binary(B). { R = NODE(BINARY, T, A, B); }
binary(R) ::= binary(A) AMP_AMP(T) binary(B). { R = NODE(BINARY, T, A, B); }
binary(R) ::= binary(A) PIPE_PIPE(T) binary(B). { R = NODE(BINARY, T, A, B); }

conditional(R) ::= binary(R).
conditional(R) ::= binary(C) QUESTION(T) expression(A) COLON assignment(B).
  { R = with_third(NODE(CONDITIONAL, T, C, A), B); }
conditional(R) ::= binary(C) QUESTION(T) COLON assignment(B).
  { R = with_third(NODE(CONDITIONAL, T, C, NULL), B); }

assignment(R) ::= conditional(R).
assignment(R) ::= binary(A) ASSIGN|UPDATE(T) clause(B). { R = NODE(BINARY, T, A, B); }
assignment(R) ::= THROW(T). { R = NODE(THROW, T, NULL, NULL); }
assignment(R) ::= THROW(T) assignment(E). { R = NODE(THROW, T, E, NULL); }

expression(R) ::= assignment(R).
expression(R) ::= expression(A) COMMA(T) assignment(B). { R = NODE(BINARY, T, A, B); }

// ---- Initialisers ----

clause(R) ::= assignment(R).
clause(R) ::= braces(R).

element(R) ::= clause(R).
element(R) ::= clause(C) ELLIPSIS(T). { R = NODE(EXPANSION, T, C, NULL); }

%type clauses {SyntaxList}
%type clauses_opt {SyntaxList}
clauses(R) ::= element(E). { R = list_of(E); }
clauses(R) ::= clauses(L) COMMA element(E). { R = list_add(L, E); }
clauses_opt(R) ::= . { R = list_of(NULL); }
clauses_opt(R) ::= clauses(R).

designated(R) ::= element(R).
designated(R) ::= DOT WORD(N) ASSIGN clause(C). { R = designation(automaton, N.syntax, C); }
designated(R) ::= DOT WORD(N) braces(C). { R = designation(automaton, N.syntax, C); }
designated(R) ::= LBRACKET(T) conditional(I) RBRACKET ASSIGN clause(C). { R = NODE(DESIGNATED, T, C, I); }

%type designated_list {SyntaxList}
designated_list(R) ::= designated(E). { R = list_of(E); }
designated_list(R) ::= designated_list(L) COMMA designated(E). { R = list_add(L, E); }

braces(R) ::= LBRACE(T) RBRACE. { R = NODE(BRACES, T, NULL, NULL); }
braces(R) ::= LBRACE(T) designated_list(L) RBRACE. { R = NODE(BRACES, T, L.first, NULL); }
braces(R) ::= LBRACE(T) designated_list(L) COMMA RBRACE. { R = NODE(BRACES, T, L.first, NULL); }

arguments(R) ::= LPAREN(T) clauses_opt(L) RPAREN. { R = NODE(ARGUMENTS, T, L.first, NULL); }

initializer(R) ::= arguments(R).
initializer(R) ::= braces(R).
initializer_opt(R) ::= . { R = NULL; }
initializer_opt(R) ::= initializer(R).

%type captures {SyntaxList}
captures(R) ::= capture(C). { R = list_of(C); }
captures(R) ::= captures(L) COMMA capture(C). { R = list_add(L, C); }

capture(R) ::= captured(R).
capture(R) ::= captured(C) ELLIPSIS. { R = flagged(C, SYNTAX_IS_PACK); }
capture(R) ::= captured(C) initializer(I). { R = with_right(C, I); }
capture(R) ::= captured(C) ASSIGN clause(I). { R = flagged(with_right(C, I), SYNTAX_IS_COPY); }

captured(R) ::= WORD|PRIMARY|PACK_WORD(N). { R = capture(automaton, NULL, N.syntax); }
captured(R) ::= AMP|STAR(T) WORD|PRIMARY|PACK_WORD(N). { R = capture(automaton, T.token, N.syntax); }

// ---- Specifiers ----
// Once a type has been seen no type's name is legal, so the feeder takes a name as the declared one.

modifier(R) ::= QUALIFIER|SPECIFIER|ATTRIBUTES(M). { R = M.syntax; }

%type modifiers {SyntaxList}
%type modifiers_opt {SyntaxList}
modifiers(R) ::= modifier(M). { R = list_of(M); }
modifiers(R) ::= modifiers(L) modifier(M). { R = list_add(L, M); }
modifiers_opt(R) ::= . { R = list_of(NULL); }
modifiers_opt(R) ::= modifiers(R).

type_name(R) ::= TYPE_NAME(T). { R = T.syntax; }
basic_type(R) ::= BASIC_TYPE(T). { R = T.syntax; }

%type named_specifiers {SyntaxList}
named_specifiers(R) ::= type_name(T). { R = list_of(T); }
named_specifiers(R) ::= modifiers(L) type_name(T). { R = list_add(L, T); }
named_specifiers(R) ::= named_specifiers(L) modifier(M). { R = list_add(L, M); }

%type basic_specifiers {SyntaxList}
basic_specifiers(R) ::= basic_type(T). { R = list_of(T); }
basic_specifiers(R) ::= modifiers(L) basic_type(T). { R = list_add(L, T); }
basic_specifiers(R) ::= basic_specifiers(L) modifier(M). { R = list_add(L, M); }
basic_specifiers(R) ::= basic_specifiers(L) basic_type(T). { R = list_add(L, T); }

specifiers(R) ::= named_specifiers(L). { R = L.first; }
specifiers(R) ::= basic_specifiers(L). { R = L.first; }

// ---- Declarators ----

pointer(R) ::= STAR|AMP|AMP_AMP(T) modifiers_opt(L). { R = with_third(NODE(POINTER, T, NULL, NULL), L.first); }
pointer(R) ::= MEMBER_POINTER(P) modifiers_opt(L). { R = with_third(P.syntax, L.first); }

bound(R) ::= LBRACKET(T) RBRACKET. { R = NODE(ARRAY, T, NULL, NULL); }
bound(R) ::= LBRACKET(T) expression(E) RBRACKET. { R = NODE(ARRAY, T, NULL, E); }

suffix(R) ::= bound(R).
suffix(R) ::= FUNCTION(F). { R = F.syntax; }

declarator(R) ::= direct(R).
declarator(R) ::= pointer(P) declarator(D). { R = with_left(P, D); }

direct(R) ::= WORD|PACK_WORD(N). { R = declared(automaton, N.syntax); }
direct(R) ::= BINDINGS(B). { R = B.syntax; }
direct(R) ::= LPAREN declarator(D) RPAREN. { R = D; }
direct(R) ::= direct(D) suffix(S). { R = with_left(S, D); }
direct(R) ::= direct(D) ATTRIBUTES(A). { R = attributed(D, A.syntax); }

abstract(R) ::= pointer(R).
abstract(R) ::= pointer(P) abstract(D). { R = with_left(P, D); }
abstract(R) ::= direct_abstract(R).

direct_abstract(R) ::= suffix(R).
direct_abstract(R) ::= LPAREN abstract(D) RPAREN. { R = D; }
direct_abstract(R) ::= direct_abstract(D) suffix(S). { R = with_left(S, D); }

abstract_opt(R) ::= . { R = NULL; }
abstract_opt(R) ::= abstract(R).

type_id(R) ::= specifiers(S) abstract_opt(D). { R = TYPED(TYPE_ID, S, D); }

pointers(R) ::= . { R = NULL; }
pointers(R) ::= pointer(P) pointers(D). { R = with_left(P, D); }

new_declarator(R) ::= new_bounds(R).
new_declarator(R) ::= pointer(P) new_declarator(D). { R = with_left(P, D); }
new_bounds(R) ::= . { R = NULL; }
new_bounds(R) ::= new_bounds(D) bound(B). { R = with_left(B, D); }

// ---- Parameters ----

function(R) ::= LPAREN(T) parameters_opt(L) RPAREN function_tail(Q).
  { R = with_third(NODE(FUNCTION, T, NULL, L.first), Q.first); }
function(R) ::= LPAREN(T) variadic_parameters(L) RPAREN function_tail(Q).
  { R = flagged(with_third(NODE(FUNCTION, T, NULL, L.first), Q.first), SYNTAX_IS_VARIADIC); }

%type function_tail {SyntaxList}
function_tail(R) ::= . { R = list_of(NULL); }
function_tail(R) ::= function_tail(L) modifier(M). { R = list_add(L, M); }
function_tail(R) ::= function_tail(L) AMP|AMP_AMP(T). { R = list_add(L, NODE(KEYWORD, T, NULL, NULL)); }
function_tail(R) ::= function_tail(L) EXCEPTIONS|RESULT_TYPE|CONSTRAINT(S). { R = list_add(L, S.syntax); }

%type parameters {SyntaxList}
%type parameters_opt {SyntaxList}
%type variadic_parameters {SyntaxList}
parameters(R) ::= function_parameter(P). { R = list_of(P); }
parameters(R) ::= parameters(L) COMMA function_parameter(P). { R = list_add(L, P); }
parameters_opt(R) ::= . { R = list_of(NULL); }
parameters_opt(R) ::= parameters(R).
variadic_parameters(R) ::= ELLIPSIS. { R = list_of(NULL); }
variadic_parameters(R) ::= parameters(R) COMMA ELLIPSIS.

function_parameter(R) ::= parameter(P). { R = announce_parameter(automaton, P); }

parameter(R) ::= specifiers(S) declarator(D) default(V). { R = parameter(TYPED(PARAMETER, S, D), V); }
parameter(R) ::= specifiers(S) abstract_opt(D) default(V). { R = parameter(TYPED(PARAMETER, S, D), V); }
parameter(R) ::= specifiers(S) abstract_opt(D) ELLIPSIS. { R = flagged(TYPED(PARAMETER, S, D), SYNTAX_IS_PACK); }

default(R) ::= . { R = NULL; }
default(R) ::= DEFAULT_ARGUMENT(V). { R = V.syntax; }

// ---- Templates ----

template_parameter(R) ::= parameter(R).
template_parameter(R) ::= TYPE_KEY(K) default(V). { R = with_third(K.syntax, V); }
template_parameter(R) ::= TYPE_KEY(K) ELLIPSIS. { R = flagged(K.syntax, SYNTAX_IS_PACK); }
template_parameter(R) ::= TYPE_KEY(K) WORD|PACK_WORD(N) default(V). { R = with_third(named(K.syntax, N.syntax), V); }

template_argument(R) ::= conditional(R).
template_argument(R) ::= type_id(R).
template_element(R) ::= template_argument(R).
template_element(R) ::= template_argument(A) ELLIPSIS(T). { R = NODE(EXPANSION, T, A, NULL); }

%type template_arguments {SyntaxList}
template_arguments(R) ::= template_element(A). { R = list_of(A); }
template_arguments(R) ::= template_arguments(L) COMMA template_element(A). { R = list_add(L, A); }

// ---- Classes ----

%type keywords {SyntaxList}
keywords(R) ::= . { R = list_of(NULL); }
keywords(R) ::= keywords(L) modifier(M). { R = list_add(L, M); }
keywords(R) ::= keywords(L) ACCESS(T). { R = list_add(L, NODE(KEYWORD, T, NULL, NULL)); }

base(R) ::= keywords(L) type_name(T). { R = ABOVE(BASE, T, L.first); }
base(R) ::= base(B) ELLIPSIS(T). { R = NODE(EXPANSION, T, B, NULL); }

%type bases {SyntaxList}
bases(R) ::= base(B). { R = list_of(B); }
bases(R) ::= bases(L) COMMA base(B). { R = list_add(L, B); }

member_init(R) ::= WORD(N) initializer(I). { R = ABOVE(MEMBER_INIT, N.syntax, I); }
member_init(R) ::= member_init(M) ELLIPSIS(T). { R = NODE(EXPANSION, T, M, NULL); }

%type member_inits {SyntaxList}
member_inits(R) ::= member_init(M). { R = list_of(M); }
member_inits(R) ::= member_inits(L) COMMA member_init(M). { R = list_add(L, M); }

// ---- Declarations ----

declaration(R) ::= specifiers(S). { R = TYPED(DECLARATION, S, NULL); }
declaration(R) ::= specifiers(S) declarator(D). { R = TYPED(DECLARATION, S, D); }
declaration(R) ::= USING(T) WORD(N) modifiers_opt(A) ASSIGN type_id(Y).
  { R = with_third(NODE(ALIAS, T, N.syntax, Y), A.first); }
declaration(R) ::= NAMESPACE(T) WORD(N) ASSIGN WORD(M). { R = NODE(ALIAS, T, N.syntax, M.syntax); }
declaration(R) ::= USING(T) used_names(L). { R = NODE(USING, T, L.first, NULL); }
declaration(R) ::= USING NAMESPACE|ENUM(T) WORD(N). { R = NODE(USING, T, N.syntax, NULL); }
declaration(R) ::= STATIC_ASSERT(T) LPAREN conditional(E) RPAREN. { R = NODE(STATIC_ASSERT, T, E, NULL); }
declaration(R) ::= STATIC_ASSERT(T) LPAREN conditional(E) COMMA STRING(S) RPAREN.
  { R = NODE(STATIC_ASSERT, T, E, S.syntax); }
declaration(R) ::= ASM(T) modifiers_opt(Q) LPAREN STRING(S) asm_sections(L) RPAREN.
  { R = with_third(NODE(ASM, T, S.syntax, L.first), Q.first); }

typeless(R) ::= typeless_declarator(D). { R = TYPED(DECLARATION, NULL, D); }
typeless(R) ::= modifiers(L) typeless_declarator(D). { R = TYPED(DECLARATION, L.first, D); }
typeless_declarator(R) ::= TYPELESS_NAME(N) FUNCTION(F). { R = with_left(F.syntax, declared(automaton, N.syntax)); }

used_name(R) ::= WORD(N). { R = N.syntax; }
used_name(R) ::= WORD(N) ELLIPSIS(T). { R = NODE(EXPANSION, T, N.syntax, NULL); }

%type used_names {SyntaxList}
used_names(R) ::= used_name(N). { R = list_of(N); }
used_names(R) ::= used_names(L) COMMA used_name(N). { R = list_add(L, N); }

%type asm_sections {SyntaxList}
asm_sections(R) ::= . { R = list_of(NULL); }
asm_sections(R) ::= asm_sections(L) COLON(T) asm_operands_opt(O).
  { R = list_add(L, NODE(ASM_SECTION, T, O.first, NULL)); }
asm_sections(R) ::= asm_sections(L) TWO_COLONS(T) asm_operands_opt(O).
  { R = list_add(list_add(L, NODE(ASM_SECTION, T, NULL, NULL)), NODE(ASM_SECTION, T, O.first, NULL)); }

%type asm_operands {SyntaxList}
%type asm_operands_opt {SyntaxList}
asm_operands(R) ::= asm_operand(O). { R = list_of(O); }
asm_operands(R) ::= asm_operands(L) COMMA asm_operand(O). { R = list_add(L, O); }
asm_operands(R) ::= asm_operands(L) asm_operand(O). { R = list_add(L, O); } // as nvcc allows
asm_operands_opt(R) ::= . { R = list_of(NULL); }
asm_operands_opt(R) ::= asm_operands(R).

asm_operand(R) ::= STRING(S). { R = ABOVE(ASM_OPERAND, S.syntax, NULL); }
asm_operand(R) ::= STRING(S) LPAREN expression(E) RPAREN. { R = ABOVE(ASM_OPERAND, S.syntax, E); }
asm_operand(R) ::= LBRACKET WORD(N) RBRACKET STRING(S) LPAREN expression(E) RPAREN.
  { R = named(ABOVE(ASM_OPERAND, S.syntax, E), N.syntax); }

// ---- Statements ----
// Their shape needs no lookup. HEAD and SIMPLE are ranges of tokens, parsed when they are reached,
// so a discarded branch costs nothing and an error spoils only its own statement.

block(R) ::= LBRACE(T) statements(L) RBRACE. { R = NODE(BLOCK, T, L.first, NULL); }

%type statements {SyntaxList}
statements(R) ::= . { R = list_of(NULL); }
statements(R) ::= statements(L) statement(S). { R = list_add(L, S); }
statements(R) ::= statements(L) LABEL(S). { R = list_add(L, S.syntax); }

controlled(R) ::= statement(R).
controlled(R) ::= LABEL(L) controlled(S). { R = ABOVE(BLOCK, list_add(list_of(L.syntax), S).first, NULL); }

statement(R) ::= block(R).
statement(R) ::= SIMPLE(S). { R = S.syntax; }
statement(R) ::= JUMP(T) SIMPLE(S). { R = NODE(JUMP, T, S.syntax, NULL); }
statement(R) ::= IF(T) HEAD(H) controlled(S). { R = NODE(IF, T, H.syntax, S); }
statement(R) ::= IF(T) HEAD(H) controlled(S) ELSE controlled(E). { R = with_third(NODE(IF, T, H.syntax, S), E); }
statement(R) ::= SWITCH(T) HEAD(H) controlled(S). { R = NODE(SWITCH, T, H.syntax, S); }
statement(R) ::= FOR|WHILE(T) HEAD(H) controlled(S). { R = NODE(LOOP, T, H.syntax, S); }
statement(R) ::= DO(T) controlled(S) WHILE HEAD(H) SEMICOLON. { R = NODE(LOOP, T, H.syntax, S); }
statement(R) ::= UNROLL(T) HEAD(H) controlled(S). { R = NODE(UNROLL, T, H.syntax, S); }

%code {
#include "parse/automaton.inc"
}
