/* play_movie IN: plays a ProRes movie or a PyroWave file in a terminal, at its own speed and with
 * its timecode. Each character shows two pixels, one above the other. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <time.h>

#include "check.h"
#include "framekiln/movie.h"

enum { COLUMNS = 80 };

static void show(const kiln_picture* picture) {
  const uint32_t step = (picture->width + COLUMNS - 1) / COLUMNS;
  const kiln_plane* plane = &picture->planes[0];
  for (uint32_t y = 0; y + step < picture->height; y += 2 * step) {
    for (uint32_t x = 0; x < picture->width; x += step) {
      const uint8_t* upper = (const uint8_t*)plane->data + y * plane->stride + 3 * x;
      const uint8_t* lower = upper + step * plane->stride;
      printf("\033[38;2;%d;%d;%d;48;2;%d;%d;%dm\xE2\x96\x80", upper[0], upper[1], upper[2],
             lower[0], lower[1], lower[2]);
    }
    printf("\033[0m\n");
  }
}

static void wait_until(struct timespec start, int64_t ticks, uint32_t ticks_per_second) {
  const int64_t nanoseconds =
      start.tv_nsec + ticks % ticks_per_second * 1000000000 / ticks_per_second;
  start.tv_sec += ticks / ticks_per_second + nanoseconds / 1000000000;
  start.tv_nsec = nanoseconds % 1000000000;
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &start, NULL);
}

int main(int argc, char** argv) {
  require(argc == 2, "usage: play_movie IN");
  kiln_context* context = NULL;
  kiln_movie* movie = NULL;
  kiln_movie_info info = {.struct_size = sizeof info};
  check(kiln_context_create(NULL, &context));
  check(kiln_movie_open(context, argv[1], NULL, &movie));
  check(kiln_movie_describe(movie, &info));
  kiln_picture picture = {.struct_size = sizeof picture,
                          .format = KILN_FORMAT(KILN_LAYOUT_RGB, 8),
                          .width = info.stream->width,
                          .height = info.stream->height};
  allocate_planes(context, &picture);

  struct timespec start;
  clock_gettime(CLOCK_MONOTONIC, &start);
  printf("\033[2J");
  for (uint64_t frame = 0; frame < info.frame_count; ++frame) {
    kiln_movie_packet place = {.struct_size = sizeof place};
    char timecode[16];
    check(kiln_movie_locate(movie, KILN_VIDEO_TRACK, frame, &place));
    check(kiln_timecode_at(&info, place.time.start, timecode));
    check(kiln_movie_decode(movie, frame, &picture));
    wait_until(start, place.time.start, info.ticks_per_second);
    printf("\033[H");
    show(&picture);
    printf("%s\n", timecode);
    fflush(stdout);
  }
  kiln_movie_close(movie);
  kiln_context_destroy(context);
  return 0;
}
