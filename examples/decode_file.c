/* decode_file IN > OUT.rgba: a ProRes movie or a PyroWave file to raw RGBA pictures. To watch it:
 *
 *   decode_file clip.mov | ffplay -f rawvideo -pixel_format rgba -video_size 1920x1080 -
 */
#include "check.h"
#include "framekiln/movie.h"

int main(int argc, char** argv) {
  require(argc == 2, "usage: decode_file IN > OUT.rgba");
  const kiln_context_options options = {.struct_size = sizeof options,
                                        .backend = KILN_BACKEND_AUTO};
  kiln_context* context = NULL;
  kiln_movie* movie = NULL;
  kiln_movie_info info = {.struct_size = sizeof info};
  check(kiln_context_create(&options, &context));
  check(kiln_movie_open(context, argv[1], NULL, &movie));
  check(kiln_movie_describe(movie, &info));

  kiln_picture picture = {.struct_size = sizeof picture,
                          .format = KILN_FORMAT_RGBA,
                          .width = info.stream->width,
                          .height = info.stream->height};
  const size_t picture_size = allocate_planes(context, &picture);
  for (uint64_t frame = 0; frame < info.frame_count; ++frame) {
    check(kiln_movie_decode(movie, frame, &picture));
    require(fwrite(picture.planes[0].data, picture_size, 1, stdout) == 1,
            "cannot write the output");
  }
  kiln_movie_close(movie);
  kiln_context_destroy(context);
  return 0;
}
