#ifndef FRAMEKILN_EXAMPLES_PWV1_FILE_H
#define FRAMEKILN_EXAMPLES_PWV1_FILE_H

#include "check.h"
#include "framekiln/pyrowave.h"

static inline FILE* open_pwv1(const char* path, kiln_stream_info* stream) {
  FILE* file = fopen(path, "rb");
  require(file != NULL, "cannot open the input");
  uint8_t header[KILN_PWV1_HEADER_SIZE];
  stream->struct_size = sizeof *stream;
  check(kiln_pwv1_read_header(header, fread(header, 1, sizeof header, file), stream));
  return file;
}

/* Returns the next frame, which lives until the next call, or NULL at the end. */
static inline const uint8_t* read_pwv1_frame(FILE* file, size_t* size) {
  static uint8_t frame[16 << 20];
  uint8_t field[4];
  const size_t got = fread(field, 1, sizeof field, file);
  if (got == 0) return NULL;
  require(got == sizeof field, "the file is cut off");
  *size = field[0] | field[1] << 8 | field[2] << 16 | (size_t)field[3] << 24;
  require(*size <= sizeof frame, "a frame is too large for this example");
  require(fread(frame, 1, *size, file) == *size, "the file is cut off");
  return frame;
}

#endif
