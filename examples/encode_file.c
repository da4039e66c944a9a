/* encode_file IN.yuv WIDTH HEIGHT OUT.pwv1: raw 8-bit 4:2:0 pictures to a PyroWave file. */
#include "check.h"
#include "framekiln/movie.h"

int main(int argc, char** argv) {
  require(argc == 5, "usage: encode_file IN.yuv WIDTH HEIGHT OUT.pwv1");
  kiln_context* context = NULL;
  check(kiln_context_create(NULL, &context));
  kiln_picture picture = {.struct_size = sizeof picture,
                          .format = KILN_FORMAT_YUV420P,
                          .width = (uint32_t)strtoul(argv[2], NULL, 10),
                          .height = (uint32_t)strtoul(argv[3], NULL, 10)};
  const size_t picture_size = allocate_planes(context, &picture);
  FILE* input = fopen(argv[1], "rb");
  require(input != NULL, "cannot open the input");

  const kiln_stream_info stream = {.struct_size = sizeof stream,
                                   .codec = KILN_CODEC_PYROWAVE,
                                   .rate_numerator = 60,
                                   .rate_denominator = 1};
  const kiln_movie_info info = {.struct_size = sizeof info, .stream = &stream};
  const kiln_frame_options options = {.struct_size = sizeof options, .budget = 400000};
  kiln_recorder* recorder = NULL;
  check(kiln_recorder_create(context, argv[4], &info, NULL, &recorder));
  while (fread(picture.planes[0].data, picture_size, 1, input) == 1) {
    check(kiln_recorder_encode(recorder, &picture, &options, NULL));
  }
  check(kiln_recorder_finish(recorder, NULL, NULL));
  fclose(input);
  kiln_recorder_destroy(recorder);
  kiln_context_destroy(context);
  return 0;
}
