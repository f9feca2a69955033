// Reads an HSA code object as a runtime does: its segments, symbols and metadata. The simulator and
// the HIP device share this.
#pragma once
#include <elf.h>

#include "be_amdgcn/isa/isa.h"
#include "be_amdgcn/object/sites.h"
#include "rt/sim/engine.h"

// The hidden arguments that have a value other than zero: three block counts, three group sizes and
// then these.
enum { IMAGE_BLOCK_COUNT, IMAGE_GROUP_SIZE = 3, IMAGE_GRID_DIMS = 6, IMAGE_DYNAMIC_LDS };

typedef struct ImageKernel {
  SimKernel public; // max_threads counts the source's threads, and `code` is left null
  const char *symbol;
  uint32_t kernarg_bytes;
  SimParameter hidden[IMAGE_DYNAMIC_LDS + 1];
  bool one_warp_per_wave;
  uint32_t block_dim_offset;
} ImageKernel;

// Points into the file, which must outlive it.
typedef struct Image {
  Heap heap;
  AmdChip chip;
  const char *file;
  const Elf64_Phdr *segments;
  const Elf64_Shdr *sections;
  const Elf64_Sym *symbols; // the dynamic ones
  const char *names;
  const AmdSiteRecord *sites; // null unless Heddle compiled it with line information
  const char *site_files;
  size_t segment_count, section_count, symbol_count, site_count;
  VEC(ImageKernel) kernels;
} Image;

// `file` is aligned to 8 bytes. Every offset in the tables above has been checked on success.
// The image must be freed either way.
bool image_read(Image *image, const void *file, size_t size, SimFault *fault);
void image_free(Image *image);

const Elf64_Sym *image_symbol(const Image *image, const char *name);
ImageKernel *image_kernel(const Image *image, const char *name);

// Gives the workgroup that runs a block. Fails if the kernel cannot have so many threads.
bool image_shape_workgroup(const ImageKernel *kernel, const uint32_t block[3], uint32_t group[3],
                           SimFault *fault);
