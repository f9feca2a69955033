// The preprocessing tokens of C++ ([lex.pptoken]), for re2c.
#include "lex/scan.h"

#define SPELLED(kind) return (Scanned){(const char *)cursor, TOKEN_##kind}
#define FIXED(kind, atom) return (Scanned){(const char *)cursor, TOKEN_##kind, ATOM_##atom}

Scanned lexer_scan(const char *text, bool cxx20) {
  const unsigned char *cursor = (const unsigned char *)text, *marker;
  /*!re2c
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    hex = [0-9a-fA-F];
    letter = [a-zA-Z_$\x80-\xff] | "\\u" hex{4} | "\\U" hex{8};
    word_part = letter | [0-9];
    encoding = "u8" | [uUL];
    escape = "\\" [^\r\n\x00];
    // As in GCC, the PRId64 of "%"PRId64 is a token of its own.
    suffix = "_" word_part*;

    letter word_part*                                              { SPELLED(IDENTIFIER); }
    "."? [0-9] (word_part | "." | [eEpP] [+-] | "'" word_part)*    { SPELLED(NUMBER); }
    encoding? "'" ([^'\\\n\x00] | escape)* "'" suffix?             { SPELLED(CHARACTER); }
    encoding? ["] ([^"\\\n\x00] | escape)* ["] suffix?             { SPELLED(STRING); }
    encoding? "R" ["] { return (Scanned){(const char *)cursor, TOKEN_STRING, 0, true}; }
    encoding? ['"]                                                 { SPELLED(STRAY); }
    *                                                              { SPELLED(STRAY); }

    // In vector<::T> there is no digraph.
    "<::" [^:>\x00] { cursor -= 3; FIXED(LESS, LESS); }
    "<=>" {
      if (cxx20) FIXED(SPACESHIP, SPACESHIP);
      cursor--;
      FIXED(LESS_EQUAL, LESS_EQUAL);
    }

    "("     { FIXED(LPAREN, LPAREN); }
    ")"     { FIXED(RPAREN, RPAREN); }
    "["     { FIXED(LBRACKET, LBRACKET); }
    "]"     { FIXED(RBRACKET, RBRACKET); }
    "{"     { FIXED(LBRACE, LBRACE); }
    "}"     { FIXED(RBRACE, RBRACE); }
    ";"     { FIXED(SEMICOLON, SEMICOLON); }
    ","     { FIXED(COMMA, COMMA); }
    ":"     { FIXED(COLON, COLON); }
    "::"    { FIXED(SCOPE, SCOPE); }
    "?"     { FIXED(QUESTION, QUESTION); }
    "."     { FIXED(DOT, DOT); }
    ".*"    { FIXED(DOT_STAR, DOT_STAR); }
    "..."   { FIXED(ELLIPSIS, ELLIPSIS); }
    "->"    { FIXED(ARROW, ARROW); }
    "->*"   { FIXED(ARROW_STAR, ARROW_STAR); }
    "+"     { FIXED(PLUS, PLUS); }
    "-"     { FIXED(MINUS, MINUS); }
    "*"     { FIXED(STAR, STAR); }
    "/"     { FIXED(SLASH, SLASH); }
    "%"     { FIXED(PERCENT, PERCENT); }
    "^"     { FIXED(CARET, CARET); }
    "&"     { FIXED(AMP, AMP); }
    "|"     { FIXED(PIPE, PIPE); }
    "~"     { FIXED(TILDE, TILDE); }
    "!"     { FIXED(BANG, BANG); }
    "="     { FIXED(ASSIGN, ASSIGN); }
    "+="    { FIXED(PLUS_ASSIGN, PLUS_ASSIGN); }
    "-="    { FIXED(MINUS_ASSIGN, MINUS_ASSIGN); }
    "*="    { FIXED(STAR_ASSIGN, STAR_ASSIGN); }
    "/="    { FIXED(SLASH_ASSIGN, SLASH_ASSIGN); }
    "%="    { FIXED(PERCENT_ASSIGN, PERCENT_ASSIGN); }
    "^="    { FIXED(CARET_ASSIGN, CARET_ASSIGN); }
    "&="    { FIXED(AMP_ASSIGN, AMP_ASSIGN); }
    "|="    { FIXED(PIPE_ASSIGN, PIPE_ASSIGN); }
    "<<="   { FIXED(SHL_ASSIGN, SHL_ASSIGN); }
    ">>="   { FIXED(SHR_ASSIGN, SHR_ASSIGN); }
    "=="    { FIXED(EQUAL, EQUAL); }
    "!="    { FIXED(NOT_EQUAL, NOT_EQUAL); }
    "<"     { FIXED(LESS, LESS); }
    ">"     { FIXED(GREATER, GREATER); }
    "<="    { FIXED(LESS_EQUAL, LESS_EQUAL); }
    ">="    { FIXED(GREATER_EQUAL, GREATER_EQUAL); }
    "&&"    { FIXED(AMP_AMP, AMP_AMP); }
    "||"    { FIXED(PIPE_PIPE, PIPE_PIPE); }
    "<<"    { FIXED(SHL, SHL); }
    ">>"    { FIXED(SHR, SHR); }
    "++"    { FIXED(PLUS_PLUS, PLUS_PLUS); }
    "--"    { FIXED(MINUS_MINUS, MINUS_MINUS); }
    "#"     { FIXED(HASH, HASH); }
    "##"    { FIXED(HASH_HASH, HASH_HASH); }
    "<:"    { FIXED(LBRACKET, DIGRAPH_LBRACKET); }
    ":>"    { FIXED(RBRACKET, DIGRAPH_RBRACKET); }
    "<%"    { FIXED(LBRACE, DIGRAPH_LBRACE); }
    "%>"    { FIXED(RBRACE, DIGRAPH_RBRACE); }
    "%:"    { FIXED(HASH, DIGRAPH_HASH); }
    "%:%:"  { FIXED(HASH_HASH, DIGRAPH_HASH_HASH); }
  */
}
