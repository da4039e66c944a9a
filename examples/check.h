#ifndef FRAMEKILN_EXAMPLES_CHECK_H
#define FRAMEKILN_EXAMPLES_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "framekiln/framekiln.h"

/* An example ends at its first failure. */
static inline void require(int condition, const char* otherwise) {
  if (condition) return;
  fprintf(stderr, "%s\n", otherwise);
  exit(1);
}

static inline void check(kiln_status status) { require(status == KILN_OK, kiln_last_error()); }

/* Gives a picture of a known format and size its planes, which the context frees. Returns their
 * bytes. */
static inline size_t allocate_planes(kiln_context* context, kiln_picture* picture) {
  size_t size = 0;
  void* memory = NULL;
  check(kiln_picture_measure(picture, &size));
  check(kiln_memory_allocate(context, size, &memory));
  check(kiln_picture_attach(picture, memory, size));
  return size;
}

#endif
