/* encode_file IN.yuv WIDTH HEIGHT OUT.pwv1: raw 8-bit 4:2:0 pictures to a PyroWave file. */
#include "check.h"
#include "framekiln/pyrowave.h"

int main(int argc, char** argv) {
  require(argc == 5, "usage: encode_file IN.yuv WIDTH HEIGHT OUT.pwv1");
  const kiln_stream_info stream = {.struct_size = sizeof stream,
                                   .codec = KILN_CODEC_PYROWAVE,
                                   .width = (uint32_t)strtoul(argv[2], NULL, 10),
                                   .height = (uint32_t)strtoul(argv[3], NULL, 10),
                                   .bit_depth = 8,
                                   .rate_numerator = 60,
                                   .rate_denominator = 1};
  kiln_context* context = NULL;
  kiln_encoder* encoder = NULL;
  check(kiln_context_create(NULL, &context));
  check(kiln_encoder_create(context, &stream, NULL, &encoder));
  kiln_picture picture = {.struct_size = sizeof picture,
                          .format = KILN_FORMAT_YUV420P,
                          .width = stream.width,
                          .height = stream.height};
  const size_t picture_size = allocate_planes(context, &picture);

  FILE* input = fopen(argv[1], "rb");
  require(input != NULL, "cannot open the input");
  FILE* output = fopen(argv[4], "wbx");
  require(output != NULL, "cannot create the output, or it exists");
  uint8_t header[KILN_PWV1_HEADER_SIZE];
  check(kiln_pwv1_write_header(&stream, header, sizeof header));
  fwrite(header, 1, sizeof header, output);

  /* The buffer's capacity is the budget. */
  static uint8_t frame[400000];
  while (fread(picture.planes[0].data, picture_size, 1, input) == 1) {
    size_t size = 0;
    check(kiln_encode(encoder, &picture, NULL, frame, sizeof frame, &size));
    const uint8_t size_field[4] = {(uint8_t)size, (uint8_t)(size >> 8), (uint8_t)(size >> 16),
                                   (uint8_t)(size >> 24)};
    fwrite(size_field, 1, sizeof size_field, output);
    fwrite(frame, 1, size, output);
  }
  require(!ferror(output) && fclose(output) == 0, "cannot write the output");
  fclose(input);
  kiln_encoder_destroy(encoder);
  kiln_context_destroy(context);
  return 0;
}
