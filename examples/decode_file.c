/* decode_file IN.pwv1 > OUT.rgba: a PyroWave file to raw RGBA pictures. */
#include "pwv1_file.h"

int main(int argc, char** argv) {
  require(argc == 2, "usage: decode_file IN.pwv1 > OUT.rgba");
  kiln_stream_info stream;
  FILE* input = open_pwv1(argv[1], &stream);

  const kiln_context_options options = {.struct_size = sizeof options,
                                        .backend = KILN_BACKEND_AUTO};
  kiln_context* context = NULL;
  kiln_decoder* decoder = NULL;
  check(kiln_context_create(&options, &context));
  check(kiln_decoder_create(context, &stream, &decoder));
  kiln_picture picture = {.struct_size = sizeof picture,
                          .format = KILN_FORMAT_RGBA,
                          .width = stream.width,
                          .height = stream.height};
  const size_t picture_size = allocate_planes(context, &picture);

  size_t size = 0;
  for (const uint8_t* frame; (frame = read_pwv1_frame(input, &size)) != NULL;) {
    check(kiln_decode(decoder, frame, size, &picture));
    require(fwrite(picture.planes[0].data, picture_size, 1, stdout) == 1,
            "cannot write the output");
  }
  fclose(input);
  kiln_decoder_destroy(decoder);
  kiln_context_destroy(context);
  return 0;
}
