/* record_movie OUT.mov: two seconds of a moving bar as ProRes, with a tone and a timecode. */
#include "check.h"
#include "framekiln/movie.h"

enum { WIDTH = 640, HEIGHT = 360, RATE = 25, SAMPLES_A_FRAME = 48000 / RATE };

static void draw(const kiln_picture* picture, int frame) {
  for (int y = 0; y < HEIGHT; ++y) {
    uint8_t* pixel = (uint8_t*)picture->planes[0].data + y * picture->planes[0].stride;
    for (int x = 0; x < WIDTH; ++x, pixel += 3) {
      const int is_bar = x / 12 == frame;
      pixel[0] = is_bar ? 255 : 20;
      pixel[1] = is_bar ? 160 : 60;
      pixel[2] = is_bar ? 0 : 120;
    }
  }
}

int main(int argc, char** argv) {
  require(argc == 2, "usage: record_movie OUT.mov");
  const kiln_stream_info stream = {.struct_size = sizeof stream,
                                   .rate_numerator = RATE,
                                   .rate_denominator = 1,
                                   .profile = KILN_PROFILE_HQ};
  const kiln_sound_track sound = {.format = KILN_SOUND_S16, .sample_rate = 48000, .channels = 1};
  const kiln_timecode timecode = {.label = "01:00:00:00"};
  const kiln_movie_info info = {.struct_size = sizeof info,
                                .stream = &stream,
                                .timecodes = &timecode,
                                .timecode_count = 1,
                                .sound = &sound,
                                .sound_count = 1};
  kiln_context* context = NULL;
  kiln_recorder* recorder = NULL;
  check(kiln_context_create(NULL, &context));
  check(kiln_recorder_create(context, argv[1], &info, NULL, &recorder));

  kiln_picture picture = {.struct_size = sizeof picture,
                          .format = KILN_FORMAT(KILN_LAYOUT_RGB, 8),
                          .width = WIDTH,
                          .height = HEIGHT};
  allocate_planes(context, &picture);
  int16_t tone[SAMPLES_A_FRAME];
  for (int i = 0; i < SAMPLES_A_FRAME; ++i) tone[i] = (int16_t)(200 * (abs(i % 120 - 60) - 30));
  for (int frame = 0; frame < 2 * RATE; ++frame) {
    draw(&picture, frame);
    check(kiln_recorder_encode(recorder, &picture, NULL, NULL));
    check(kiln_recorder_write_sound(recorder, 0, tone, sizeof tone));
  }
  check(kiln_recorder_finish(recorder, NULL, NULL));
  kiln_recorder_destroy(recorder);
  kiln_context_destroy(context);
  return 0;
}
