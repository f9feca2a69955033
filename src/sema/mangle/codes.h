// The ABI's codes for basic types, which both directions use.
#pragma once
#include "sema/type.h"

static const char *const mangle_basic_codes[TYPE_BASIC_COUNT] = {[TYPE_VOID] = "v",
                                                                 [TYPE_BOOL] = "b",
                                                                 [TYPE_CHAR] = "c",
                                                                 [TYPE_SIGNED_CHAR] = "a",
                                                                 [TYPE_UNSIGNED_CHAR] = "h",
                                                                 [TYPE_CHAR8] = "Du",
                                                                 [TYPE_CHAR16] = "Ds",
                                                                 [TYPE_CHAR32] = "Di",
                                                                 [TYPE_WCHAR] = "w",
                                                                 [TYPE_SHORT] = "s",
                                                                 [TYPE_UNSIGNED_SHORT] = "t",
                                                                 [TYPE_INT] = "i",
                                                                 [TYPE_UNSIGNED] = "j",
                                                                 [TYPE_LONG] = "l",
                                                                 [TYPE_UNSIGNED_LONG] = "m",
                                                                 [TYPE_LONG_LONG] = "x",
                                                                 [TYPE_UNSIGNED_LONG_LONG] = "y",
                                                                 [TYPE_INT128] = "n",
                                                                 [TYPE_UNSIGNED_INT128] = "o",
                                                                 [TYPE_BFLOAT16] = "DF16b",
                                                                 [TYPE_FLOAT16] = "DF16_",
                                                                 [TYPE_FLOAT] = "f",
                                                                 [TYPE_DOUBLE] = "d",
                                                                 [TYPE_LONG_DOUBLE] = "e",
                                                                 [TYPE_NULLPTR] = "Dn",
                                                                 [TYPE_AUTO] = "Da",
                                                                 [TYPE_DECLTYPE_AUTO] = "Dc",
                                                                 [TYPE_UNRESOLVED] =
                                                                     "u10unresolved"};

static const char mangle_unnamed_namespace[] = "_GLOBAL__N_1";
