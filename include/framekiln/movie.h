/* Movie files: ProRes in QuickTime (.mov), PyroWave in PWV1, and bare ProRes frames.
 *
 * To read, open a movie, describe it, and decode any frame by its number. To write, make a
 * recorder, give it pictures or coded frames, and finish it. One kiln_movie_info describes both, so
 * what a movie gives can go straight to a recorder.
 *
 * Times.    They count ticks from the movie's start. Edit lists are applied: frames and sound come
 *           as a player shows them.
 * Threads.  Any number of threads may read one movie at once. A recorder takes one call at a time.
 * Safety.   A movie may come from a stranger. No other file is ever opened, whatever it refers to.
 * Arrays.   The structs here that have no struct_size go in arrays, and will never grow.
 */
#ifndef FRAMEKILN_MOVIE_H
#define FRAMEKILN_MOVIE_H

#include "framekiln/framekiln.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What a movie holds ---- */

typedef enum kiln_container KILN_INT {
  /* For a recorder: PWV1 if the stream's codec is PyroWave, and otherwise QuickTime. */
  KILN_CONTAINER_DEFAULT = 0,
  KILN_CONTAINER_QUICKTIME = 1,
  /* These two hold frames and nothing else: no sound, times or labels. */
  KILN_CONTAINER_PWV1 = 2,
  KILN_CONTAINER_BARE_PRORES = 3
} kiln_container;

/* Samples are signed or floating-point, little-endian and interleaved. S24 takes three bytes. */
typedef enum kiln_sound_format KILN_INT {
  KILN_SOUND_S16 = 0,
  KILN_SOUND_S24 = 1,
  KILN_SOUND_S32 = 2,
  KILN_SOUND_F32 = 3,
  /* The rest cannot be recorded. kiln_movie_locate finds the packets of compressed sound. */
  KILN_SOUND_COMPRESSED = 4,
  /* It lies in another file, or its track is broken. */
  KILN_SOUND_UNREADABLE = 5
} kiln_sound_format;

/* Those from 1 to 18 are in the order of a WAVE file's channel mask. */
enum {
  KILN_SPEAKER_UNKNOWN = 0,
  KILN_SPEAKER_LEFT = 1,
  KILN_SPEAKER_RIGHT = 2,
  KILN_SPEAKER_CENTER = 3,
  KILN_SPEAKER_LFE = 4,
  KILN_SPEAKER_BACK_LEFT = 5,
  KILN_SPEAKER_BACK_RIGHT = 6,
  KILN_SPEAKER_LEFT_OF_CENTER = 7,
  KILN_SPEAKER_RIGHT_OF_CENTER = 8,
  KILN_SPEAKER_BACK_CENTER = 9,
  KILN_SPEAKER_SIDE_LEFT = 10,
  KILN_SPEAKER_SIDE_RIGHT = 11,
  KILN_SPEAKER_TOP_CENTER = 12,
  KILN_SPEAKER_TOP_FRONT_LEFT = 13,
  KILN_SPEAKER_TOP_FRONT_CENTER = 14,
  KILN_SPEAKER_TOP_FRONT_RIGHT = 15,
  KILN_SPEAKER_TOP_BACK_LEFT = 16,
  KILN_SPEAKER_TOP_BACK_CENTER = 17,
  KILN_SPEAKER_TOP_BACK_RIGHT = 18,
  /* The two channels of a matrixed downmix, Lt and Rt. */
  KILN_SPEAKER_TOTAL_LEFT = 19,
  KILN_SPEAKER_TOTAL_RIGHT = 20,
  KILN_SPEAKER_WIDE_LEFT = 21,
  KILN_SPEAKER_WIDE_RIGHT = 22,
  KILN_SPEAKER_LFE2 = 23
};

/* A sample is one instant of all channels. Positions count samples from the movie's start. */
typedef struct kiln_sound_track {
  kiln_sound_format format;
  uint32_t sample_rate;
  uint32_t channels;
  /* Nonzero for a track that players leave silent unless asked, such as another language. */
  uint32_t is_disabled;
  /* Each channel's KILN_SPEAKER value. */
  uint8_t speakers[64];
  /* Three letters of ISO 639-2, or empty. */
  char language[4];
  /* May be NULL. */
  const char* title;

  /* The rest is set by a movie, and ignored by a recorder. */
  /* The file's own number for the track, and its four characters for the codec. */
  uint32_t id;
  char codec[8];
  /* How many pieces the edit list takes from the track. */
  uint32_t edit_count;
  /* The position of the first sample that is heard, and the one after the last. */
  int64_t start;
  int64_t end;
  /* For compressed sound. */
  uint64_t packet_count;
} kiln_sound_track;

/* A stretch of the movie over which timecode counts on without a jump. Usually there is one, and
 * only its label is set. */
typedef struct kiln_timecode {
  /* Such as "01:00:00:00", or "01:00:00;00" for drop-frame counting. */
  char label[16];
  /* The time at which the stretch starts, and by how many ticks the label starts before that. */
  int64_t start;
  int64_t lead;
  /* Labels a second. Default: the video's frame rate. */
  uint32_t rate_numerator;
  uint32_t rate_denominator;
} kiln_timecode;

/* Both are UTF-8. The usual keys are title, artist, comment, copyright, date, location, make, model
 * and creation_time, which is like "2024-05-01T12:00:00.000000Z". Any other is kept as it is. */
typedef struct kiln_tag {
  const char* key;
  const char* value;
} kiln_tag;

typedef struct kiln_fraction {
  int32_t numerator;
  uint32_t denominator;
} kiln_fraction;

/* The part of the picture to show, in pixels. x and y say how far its centre lies right of, and
 * below, the picture's. A width of 0 means all of the picture. */
typedef struct kiln_aperture {
  kiln_fraction width;
  kiln_fraction height;
  kiln_fraction x;
  kiln_fraction y;
} kiln_aperture;

/* In the units of SMPTE ST 2086 and CTA-861.3. 0 means unknown. */
typedef struct kiln_hdr_levels {
  /* The mastering display: x and y of its green, blue, red and white, in 0.00002, and then its
   * luminance, in 0.0001 nits. */
  uint16_t chromaticities[4][2];
  uint32_t max_luminance;
  uint32_t min_luminance;
  /* The brightest pixel and the brightest frame's average, in nits. */
  uint16_t max_content;
  uint16_t max_average;
} kiln_hdr_levels;

/* Bits for what a movie has that the library does not read. */
enum {
  KILN_UNREAD_VIDEO = 1,
  KILN_UNREAD_SUBTITLES = 2,
  KILN_UNREAD_CHAPTERS = 4,
  KILN_UNREAD_DATA = 8,
  KILN_UNREAD_DOLBY_VISION = 16,
  KILN_UNREAD_PROJECTION = 32
};

/* Bits for what a salvaged movie does not say of itself. */
enum {
  /* 25 frames a second, since neither the frames nor a good clip state a rate. */
  KILN_ASSUMED_RATE = 1,
  /* The one that kiln_prores_guess_profile gives. */
  KILN_ASSUMED_PROFILE = 2,
  /* The rate, the sound's formats, the reel and the labels of the picture are the good clip's. */
  KILN_ASSUMED_LIKE = 4
};

/* What salvaging has found so far. All is 0 for a movie that was opened as usual. */
typedef struct kiln_salvage {
  /* The first frames, which an index still lists. The others were found by searching. */
  uint64_t indexed_frames;
  /* Those that the index lists, or whose start is there, but that the file has lost. */
  uint64_t lost_frames;
  /* Bytes that are no frame, and could not be told for sound or padding. With
   * a good clip they mean damage, in which frames may have been lost. */
  uint64_t unknown_bytes;
  /* The frame that follows the first of those bytes. */
  uint64_t first_unknown_frame;
  uint32_t assumed;
} kiln_salvage;

/* A movie's pointers live as long as it does, and its texts are never NULL. A recorder copies all
 * that it needs, and takes NULL for what is absent. */
typedef struct kiln_movie_info {
  uint32_t struct_size;
  kiln_container container;
  /* The container's labels merged with the first frame's. A recorder needs the frame rate, and for
   * coded frames ProRes's profile or PyroWave's bit depth; the first frame tells it the rest. */
  const kiln_stream_info* stream;
  /* For a recorder, the default suits the frame rate. */
  uint32_t ticks_per_second;

  /* To show a picture, mirror it left to right if that is set, and turn it clockwise by degrees. */
  uint32_t is_mirrored;
  uint32_t rotation;
  kiln_alpha_mode alpha_mode;
  kiln_aperture clean_aperture;
  kiln_hdr_levels hdr;
  /* These three describe a curve for which H.273 has no code. Gamma is such as 2.4, or 0, and
   * log_curve such as "com.apple.rec2020.apple-log". */
  double gamma;
  const char* log_curve;
  const uint8_t* icc_profile;
  uint32_t icc_profile_size;

  uint32_t timecode_count;
  const kiln_timecode* timecodes;
  /* A recorder keeps it only with a timecode. */
  const char* reel;
  /* Of the video track, as in kiln_sound_track. */
  const char* title;
  char language[4];
  uint32_t tag_count;
  const kiln_tag* tags;
  const kiln_sound_track* sound;
  uint32_t sound_count;

  /* The rest is set by a movie, and ignored by a recorder. */
  /* The planar format that holds the first frame's samples as they are. */
  kiln_pixel_format format;
  /* A frame that is cut off counts, and fails when it is read. */
  uint64_t frame_count;
  /* The time at which the last frame ends. */
  int64_t duration;
  /* What the container alone says, for kiln_verify. */
  const kiln_stream_info* declared;
  /* The file's own number for the video track, and its four characters for the codec. */
  uint32_t id;
  char codec[8];
  uint32_t video_track_count;
  uint32_t unread;
  kiln_salvage salvage;
} kiln_movie_info;

/* Writes the timecode that an editor shows at a time, or an empty text if there is none. It uses
 * the timecodes, ticks_per_second and the stream's frame rate, which may be the caller's own. */
KILN_API kiln_status kiln_timecode_at(const kiln_movie_info* info, int64_t time, char label[16]);

typedef struct kiln_frame_time {
  int64_t start;
  int64_t duration;
} kiln_frame_time;

/* ---- Reading ---- */

typedef struct kiln_movie kiln_movie;

/* Copies the bytes at an offset, and sets *count to how many: fewer than `size` only at the end of
 * the file. Any status but KILN_OK ends the library's call with that status, and harms nothing. So
 * a browser returns KILN_ERROR_NOT_READY, fetches the bytes, and repeats the call. It is called
 * from the threads that read the movie, and must not call the library. */
typedef kiln_status (*kiln_read)(void* opaque, uint64_t offset, void* buffer, size_t size,
                                 size_t* count);

typedef struct kiln_movie_options {
  uint32_t struct_size;
  /* Which video track to read, from 1. Default: the largest enabled one of ProRes. */
  uint32_t video_track;
  /* Without a path, the movie is in `data`, which must outlive it, or comes through `read`. */
  const void* data;
  kiln_read read;
  void* opaque;
  /* In bytes. For `read` it may be 0, if it is not known. */
  uint64_t size;
  /* PWV1, bare frames and QuickTime's fragments have no index, so opening reads through the file.
   * Nonzero puts that off until a frame is asked for, as suits a pipe or a network. Counts and ends
   * then tell what has been found so far. */
  uint32_t is_lazy;
  /* Nonzero also opens QuickTime and MP4 files of other codecs, for their labels and sound. The
   * stream's codec is then 0, and there are no frames. */
  uint32_t any_codec;
  /* Nonzero opens a recording that has lost its index or its end, with the frames that are whole.
   * Where no index lists them, ProRes frames are found by their signature. The size must be known.
   */
  uint32_t salvage;
  /* For that: NULL, or a good QuickTime clip that the same recorder made with the same settings. It
   * gives the labels, and shows where PCM sound lies between frames. Only this call uses it. */
  kiln_movie* like;
} kiln_movie_options;

/* The path is UTF-8, or NULL if the options say where the movie is. Those may be NULL. The kind of
 * file is told by its contents, and one that is not a movie gives KILN_ERROR_UNSUPPORTED. */
KILN_API kiln_status kiln_movie_open(kiln_context* context, const char* path,
                                     const kiln_movie_options* options, kiln_movie** movie);
KILN_API void kiln_movie_close(kiln_movie* movie);
KILN_API kiln_status kiln_movie_describe(const kiln_movie* movie, kiln_movie_info* info);

/* As kiln_decode, for the frame of this number, from 0. Alpha comes out straight. In this and the
 * next two, a number past the end gives KILN_ERROR_INVALID_ARGUMENT. */
KILN_API kiln_status kiln_movie_decode(kiln_movie* movie, uint64_t frame, kiln_picture* picture);

/* Copies a coded frame, and sets *size to its bytes, even if the buffer is too small. */
KILN_API kiln_status kiln_movie_read(kiln_movie* movie, uint64_t frame, void* buffer,
                                     size_t capacity, size_t* size);

/* A frame, or a packet of compressed sound. */
typedef struct kiln_movie_packet {
  uint32_t struct_size;
  /* Where it lies in the file. */
  uint32_t size;
  uint64_t offset;
  /* For sound these count samples: decode every packet in turn, drop the first `skip` samples of
   * it, keep the next time.duration, and play them at time.start. */
  kiln_frame_time time;
  uint32_t skip;
  /* What to decode a frame by. It differs from the movie's only where clips have been joined. */
  const kiln_stream_info* stream;
} kiln_movie_packet;

#define KILN_VIDEO_TRACK (-1)

/* `track` is KILN_VIDEO_TRACK, or the place of a compressed track in the info's sound. */
KILN_API kiln_status kiln_movie_locate(kiln_movie* movie, int32_t track, uint64_t index,
                                       kiln_movie_packet* packet);

/* Fills the buffer with whole samples from this position on, in the track's format. Silence stands
 * where the track has none. If the file is cut off there, the status is KILN_ERROR_DAMAGED. */
KILN_API kiln_status kiln_movie_read_sound(kiln_movie* movie, uint32_t track, int64_t position,
                                           void* buffer, size_t size);

/* ---- Writing ---- */

/* Changes what a coded frame says of itself, in place, and leaves its samples as they are. It takes
 * the codec from `labels`, the known members of the colour and, for ProRes, a frame rate that is
 * not 0. A colour that the codec's frames cannot state gives KILN_ERROR_UNSUPPORTED. */
KILN_API kiln_status kiln_relabel(const kiln_stream_info* labels, void* frame, size_t size);

/* A recording that is killed still opens, and has all but its last half second. Finishing turns it
 * into an ordinary movie, without copying it. */
typedef struct kiln_recorder kiln_recorder;

/* Writes all the bytes at an offset, which is never past the end of the file. Only QuickTime goes
 * back over what it has written. */
typedef kiln_status (*kiln_write)(void* opaque, uint64_t offset, const void* data, size_t size);

typedef struct kiln_recorder_options {
  uint32_t struct_size;
  /* Nonzero empties a file that exists. Default: that is an error. */
  uint32_t replace;
  /* Without a path, the movie goes through this, or else into memory. */
  kiln_write write;
  void* opaque;
  /* Nonzero takes a frame whose header is unreadable as it is, so that a copy of a damaged movie
   * keeps every frame in its place. The first frame must still be sound. */
  uint32_t takes_damage;
} kiln_recorder_options;

/* The path is UTF-8, or NULL. options may be NULL. */
KILN_API kiln_status kiln_recorder_create(kiln_context* context, const char* path,
                                          const kiln_movie_info* info,
                                          const kiln_recorder_options* options,
                                          kiln_recorder** recorder);
/* Finishes the movie, as far as it can, if that has not been done. */
KILN_API void kiln_recorder_destroy(kiln_recorder* recorder);

/* Encodes a picture as the next frame, in a stream that kiln_stream_fit makes of the first one.
 * Without options it has the usual budget. Without a time it follows the last frame at the frame
 * rate; with one, it must start after the last frame did. */
KILN_API kiln_status kiln_recorder_encode(kiln_recorder* recorder, const kiln_picture* picture,
                                          const kiln_frame_options* options,
                                          const kiln_frame_time* time);
/* The same for a frame that is coded already. */
KILN_API kiln_status kiln_recorder_write(kiln_recorder* recorder, const void* frame, size_t size,
                                         const kiln_frame_time* time);
/* Adds whole samples to a track, which starts at the movie's start. Give them as their frames go
 * by.
 */
KILN_API kiln_status kiln_recorder_write_sound(kiln_recorder* recorder, uint32_t track,
                                               const void* samples, size_t size);

/* Writes the index. It may follow a failed write, and keeps what came before that; if it fails
 * itself, the recording still opens. `data` and `size` may be NULL. They get the movie's bytes if
 * it is in memory, which live as long as the recorder. */
KILN_API kiln_status kiln_recorder_finish(kiln_recorder* recorder, const void** data, size_t* size);

#ifdef __cplusplus
}
#endif

#endif
