// Sizes and offsets, by the Itanium C++ ABI. Types must be complete.
#pragma once
#include "sema/sema.h"

uint64_t layout_size(Sema *sema, const Type *type); // of a reference, a pointer's
uint32_t layout_alignment(Sema *sema, const Type *type);
uint64_t layout_field_bit_offset(Sema *sema, const Decl *field);
