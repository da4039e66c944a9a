/* The headers are strict C99, and the shared library exports what they declare. */
#include <stdio.h>

#include "framekiln/movie.h"
#include "framekiln/prores.h"
#include "framekiln/pyrowave.h"
#include "framekiln/vulkan.h"

int main(void) {
  kiln_stream_info stream = {.struct_size = sizeof stream, .width = 640, .height = 480};
  kiln_stream_info read = {.struct_size = sizeof read};
  unsigned char header[KILN_PWV1_HEADER_SIZE];
  if (kiln_pwv1_write_header(&stream, header, sizeof header) != KILN_OK ||
      kiln_pwv1_read_header(header, sizeof header, &read) != KILN_OK) {
    puts(kiln_last_error());
    return 1;
  }
  return read.width == 640 && read.height == 480 && kiln_prores_fourcc(KILN_PROFILE_HQ) != NULL ? 0
                                                                                                : 1;
}
