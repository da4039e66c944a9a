/* Framekiln: encoders and decoders for intra-frame video.
 *
 * Make a context, then a decoder or an encoder for each stream, then call kiln_decode or
 * kiln_encode once a frame.
 *
 * Structs.  Set struct_size to sizeof the struct and zero the rest: zero is always the default.
 * Errors.   Any status but KILN_OK is a failure, and kiln_last_error names its cause.
 * Threads.  Any number of threads may share a context. A decoder or an encoder takes one call at
 *           a time, from any thread.
 * Memory.   Pictures and frames stay the caller's, need no padding or alignment, and are not
 *           used after the call returns.
 * Fork.     A child process may destroy what it inherited, and make new contexts. Inherited CPU
 *           codecs go on working there, on the calling thread alone.
 */
#ifndef FRAMEKILN_FRAMEKILN_H
#define FRAMEKILN_FRAMEKILN_H

#include <stddef.h>
#include <stdint.h>

#define KILN_VERSION_MAJOR 0
#define KILN_VERSION_MINOR 1
#define KILN_VERSION_PATCH 0
#define KILN_VERSION (KILN_VERSION_MAJOR * 10000 + KILN_VERSION_MINOR * 100 + KILN_VERSION_PATCH)

#if defined(_WIN32) && defined(KILN_BUILDING_DLL)
#define KILN_API __declspec(dllexport)
#elif defined(__EMSCRIPTEN__)
#define KILN_API __attribute__((used, visibility("default")))
#elif defined(__GNUC__) && !defined(_WIN32)
#define KILN_API __attribute__((visibility("default")))
#else
#define KILN_API
#endif

/* In C++ a fixed type makes every int a value that the library may inspect and refuse. */
#ifdef __cplusplus
#define KILN_INT : int
extern "C" {
#else
#define KILN_INT
#endif

/* ---- Status ---- */

typedef enum kiln_status KILN_INT {
  KILN_OK = 0,
  KILN_ERROR_INVALID_ARGUMENT = 1,
  /* The data breaks the format's rules, and no picture came of it. */
  KILN_ERROR_CORRUPT = 2,
  /* The whole picture was written, but parts of it were filled in for bad or missing data. */
  KILN_ERROR_DAMAGED = 3,
  KILN_ERROR_UNSUPPORTED = 4,
  KILN_ERROR_OVER_LIMIT = 5,
  KILN_ERROR_BUFFER_TOO_SMALL = 6,
  KILN_ERROR_OUT_OF_MEMORY = 7,
  KILN_ERROR_NO_GPU = 8,
  KILN_ERROR_DEVICE_LOST = 9,
  /* A fault in the library itself. Please report it. */
  KILN_ERROR_INTERNAL = 10,
  /* A file could not be opened, read or written. */
  KILN_ERROR_IO = 11,
  /* The caller's own source does not have the bytes yet. Fetch them, and repeat the call. */
  KILN_ERROR_NOT_READY = 12
} kiln_status;

/* A short name such as "over-limit", or NULL for a number that is no status. */
KILN_API const char* kiln_status_name(kiln_status status);

/* The cause of this thread's last failure. Valid until the thread's next call into the library. */
KILN_API const char* kiln_last_error(void);

/* The library's KILN_VERSION, which may be newer than this header's. */
KILN_API uint32_t kiln_version(void);

/* ---- Contexts ---- */

typedef struct kiln_context kiln_context;

typedef enum kiln_backend KILN_INT {
  KILN_BACKEND_CPU = 0,
  /* Fails rather than falling back to the CPU. Accepts a software device. */
  KILN_BACKEND_VULKAN = 1,
  /* A hardware GPU where there is one that can do the job, else the CPU. ProRes takes the GPU only
   * for pictures that are there already, so in memory its results are always the CPU's. */
  KILN_BACKEND_AUTO = 2
} kiln_backend;

/* Calls task(task_data, i) once for each i below count, on any threads, and returns when all have
 * returned. */
typedef void (*kiln_parallel_for)(void* opaque, uint32_t count, void (*task)(void*, uint32_t),
                                  void* task_data);

/* Receives notes that are not failures, and must not call the library. */
typedef void (*kiln_log)(void* opaque, const char* message);

typedef struct kiln_context_options {
  uint32_t struct_size;
  kiln_backend backend;
  /* The id of a kiln_gpu_info. Default: the GPU likely to be fastest. */
  uint32_t gpu_id;
  /* Threads that work on a frame, the calling one included. Default: one for each usable core. */
  uint32_t threads;
  /* Larger pictures are refused. Defaults: 16384 a side, and 8192 x 8192 pixels in all. */
  uint32_t max_side;
  /* Nonzero adds the GPU's own stages to kiln_timings, at a small cost. */
  uint32_t time_gpu;
  uint64_t max_pixels;
  /* A name from kiln_instruction_set. Default: the fastest. */
  const char* instruction_set;
  /* Replaces the context's own threads. It is asked for at most `threads` tasks at a time. */
  kiln_parallel_for parallel_for;
  kiln_log log;
  /* Passed to both callbacks. */
  void* opaque;
  /* Up to this many more queues of the GPU, on which independent ProRes frames overlap: see
   * vulkan.h. Each makes the context slower to start. */
  uint32_t side_queue_count;
} kiln_context_options;

typedef struct kiln_context_info {
  uint32_t struct_size;
  uint32_t threads;
  const char* instruction_set;
  /* NULL without a GPU. Lives as long as the context. */
  const char* gpu_name;
} kiln_context_info;

typedef struct kiln_gpu_info {
  uint32_t struct_size;
  uint32_t id;
  /* Nonzero for a driver that runs on the CPU, such as lavapipe. */
  uint32_t is_software;
  char name[256];
} kiln_gpu_info;

/* options may be NULL. */
KILN_API kiln_status kiln_context_create(const kiln_context_options* options,
                                         kiln_context** context);
/* Decoders and encoders may outlive their context. Like every destroy function, it takes NULL. */
KILN_API void kiln_context_destroy(kiln_context* context);
KILN_API kiln_status kiln_context_describe(const kiln_context* context, kiln_context_info* info);

/* Describes the Vulkan device at index, counting from 0. KILN_ERROR_NO_GPU past the last one. */
KILN_API kiln_status kiln_gpu_describe(uint32_t index, kiln_gpu_info* info);
/* The instruction sets that this build can run on this CPU, fastest first. NULL past the last. */
KILN_API const char* kiln_instruction_set(uint32_t index);

/* ---- Pictures ---- */

typedef enum kiln_layout KILN_INT {
  /* Planes Y', Cb, Cr, and alpha for YUVA. 8 to 16 bits; over 8, the low bits of 16-bit words. */
  KILN_LAYOUT_YUV420 = 1,
  KILN_LAYOUT_YUV422 = 2,
  KILN_LAYOUT_YUV444 = 3,
  KILN_LAYOUT_YUVA420 = 4,
  KILN_LAYOUT_YUVA422 = 5,
  KILN_LAYOUT_YUVA444 = 6,
  /* Planes Y' and CbCr. 8 to 16 bits; over 8, the high bits of 16-bit words. */
  KILN_LAYOUT_SEMIPLANAR420 = 7,
  KILN_LAYOUT_SEMIPLANAR422 = 8,
  /* 4:2:2 in one plane, at 8 and at 10 bits. A v210 row takes 128 bytes for every 48 pixels. */
  KILN_LAYOUT_UYVY = 9,
  KILN_LAYOUT_V210 = 10,
  /* Full-range R'G'B' in one plane, named in memory order. 8 or 16 bits. */
  KILN_LAYOUT_RGB = 11,
  KILN_LAYOUT_RGBA = 12,
  KILN_LAYOUT_BGRA = 13,
  /* A 32-bit word a pixel, with red in its lowest 10 bits and alpha in its highest 2. */
  KILN_LAYOUT_RGB10A2 = 14,
  /* As KILN_LAYOUT_RGB, with blue first. */
  KILN_LAYOUT_BGR = 15,
  /* One plane of full-range luma, at 8 to 16 bits. It is read as R'G'B' whose parts are equal. */
  KILN_LAYOUT_GRAY = 16,
  /* R'G'B' in floats of 16 or 32 bits, from 0 for black to 1 for white, on the picture's own curve.
   * Other values are clamped, and NaN is read as 0. */
  KILN_LAYOUT_RGB_FLOAT = 17,
  KILN_LAYOUT_BGR_FLOAT = 18,
  KILN_LAYOUT_RGBA_FLOAT = 19
} kiln_layout;

/* A layout at a bit depth. Words are little-endian. */
typedef uint32_t kiln_pixel_format;
#define KILN_FORMAT(layout, bit_depth) ((kiln_pixel_format)(layout) << 8 | (bit_depth))

#define KILN_FORMAT_YUV420P KILN_FORMAT(KILN_LAYOUT_YUV420, 8)
#define KILN_FORMAT_YUV444P KILN_FORMAT(KILN_LAYOUT_YUV444, 8)
#define KILN_FORMAT_YUV422P10 KILN_FORMAT(KILN_LAYOUT_YUV422, 10)
#define KILN_FORMAT_NV12 KILN_FORMAT(KILN_LAYOUT_SEMIPLANAR420, 8)
#define KILN_FORMAT_P010 KILN_FORMAT(KILN_LAYOUT_SEMIPLANAR420, 10)
#define KILN_FORMAT_P210 KILN_FORMAT(KILN_LAYOUT_SEMIPLANAR422, 10)
#define KILN_FORMAT_UYVY KILN_FORMAT(KILN_LAYOUT_UYVY, 8)
#define KILN_FORMAT_V210 KILN_FORMAT(KILN_LAYOUT_V210, 10)
#define KILN_FORMAT_RGBA KILN_FORMAT(KILN_LAYOUT_RGBA, 8)
#define KILN_FORMAT_BGRA KILN_FORMAT(KILN_LAYOUT_BGRA, 8)
#define KILN_FORMAT_RGBA16 KILN_FORMAT(KILN_LAYOUT_RGBA, 16)
#define KILN_FORMAT_RGB10A2 KILN_FORMAT(KILN_LAYOUT_RGB10A2, 10)
#define KILN_FORMAT_GRAY KILN_FORMAT(KILN_LAYOUT_GRAY, 8)
#define KILN_FORMAT_RGBA_HALF KILN_FORMAT(KILN_LAYOUT_RGBA_FLOAT, 16)
#define KILN_FORMAT_RGBA_FLOAT KILN_FORMAT(KILN_LAYOUT_RGBA_FLOAT, 32)

typedef enum kiln_chroma KILN_INT {
  KILN_CHROMA_420 = 0,
  KILN_CHROMA_422 = 1,
  KILN_CHROMA_444 = 2
} kiln_chroma;

typedef struct kiln_format_info {
  uint32_t struct_size;
  /* The format after this one in the list of all, which starts at KILN_FORMAT_YUV420P. 0 ends it.
   */
  kiln_pixel_format next;
  kiln_chroma chroma;
  uint32_t bit_depth;
  /* 0 without alpha. */
  uint32_t alpha_depth;
  /* Nonzero for grey too, which has neither a matrix nor a range. */
  uint32_t is_rgb;
  uint32_t plane_count;
  /* As FFmpeg names it, or would, such as "yuv422p10le". */
  char name[20];
  uint32_t is_float;
  uint32_t is_gray;
} kiln_format_info;

KILN_API kiln_status kiln_format_describe(kiln_pixel_format format, kiln_format_info* info);

typedef enum kiln_range KILN_INT {
  KILN_RANGE_UNKNOWN = 0,
  KILN_RANGE_LIMITED = 1,
  KILN_RANGE_FULL = 2
} kiln_range;

/* Where subsampled chroma lies across a row. Down the picture it always lies between two rows. */
typedef enum kiln_siting KILN_INT {
  KILN_SITING_UNKNOWN = 0,
  KILN_SITING_LEFT = 1,
  KILN_SITING_CENTER = 2
} kiln_siting;

/* The usual code points of ITU-T H.273. */
enum {
  KILN_PRIMARIES_BT709 = 1,
  KILN_PRIMARIES_BT2020 = 9,
  KILN_TRANSFER_BT709 = 1,
  KILN_TRANSFER_SRGB = 13,
  KILN_TRANSFER_PQ = 16,
  KILN_TRANSFER_HLG = 18,
  KILN_MATRIX_BT709 = 1,
  KILN_MATRIX_BT601 = 6,
  KILN_MATRIX_BT2020 = 9
};

/* The first three are H.273 codes, where both 0 and 2 mean unknown: matrix 0 is not RGB. */
typedef struct kiln_color {
  uint32_t primaries;
  uint32_t transfer;
  uint32_t matrix;
  kiln_range range;
  kiln_siting siting;
} kiln_color;

typedef enum kiln_field_order KILN_INT {
  KILN_PROGRESSIVE = 0,
  KILN_TOP_FIELD_FIRST = 1,
  KILN_BOTTOM_FIELD_FIRST = 2
} kiln_field_order;

typedef struct kiln_plane {
  /* The top row. */
  void* data;
  /* Bytes from a row to the one below it; negative for a picture stored bottom up. */
  ptrdiff_t stride;
  /* The bytes that may be used, counted from the row at the lowest address. */
  size_t size;
} kiln_plane;

/* In pixels, from the top left corner. */
typedef struct kiln_rectangle {
  uint32_t x;
  uint32_t y;
  uint32_t width;
  uint32_t height;
} kiln_rectangle;

typedef struct kiln_picture {
  uint32_t struct_size;
  kiln_pixel_format format;
  uint32_t width;
  uint32_t height;
  /* kiln_encode reads these two, and kiln_decode sets them. */
  kiln_color color;
  kiln_field_order field_order;
  kiln_plane planes[4];
  /* For a picture that is encoded or converted: only this part is read, and it is scaled to the
   * size of the stream or of the other picture. To scale the whole picture, give its own size.
   * Default: the sizes must be equal. docs/library.md describes the filter. */
  kiln_rectangle crop;
} kiln_picture;

/* The bytes that the planes of a picture of this format, width and height take back to back. */
KILN_API kiln_status kiln_picture_measure(const kiln_picture* picture, size_t* size);
/* Points the planes of a picture of this format, width and height into data, back to back. */
KILN_API kiln_status kiln_picture_attach(kiln_picture* picture, void* data, size_t size);

/* The matrix that the library takes a Y'CbCr picture to have: the one that it states, or else
 * BT.2020's for those primaries, BT.601's if it is under 1280 wide and at most 576 high, and
 * otherwise BT.709's. Its planes are not used. 0 for NULL. */
KILN_API uint32_t kiln_picture_matrix(const kiln_picture* picture);

/* Copies a picture, or scales its crop, to another on the CPU. Converts pixel format, matrix, range
 * and siting; what `to` leaves unknown of these follows `from`, and is filled in. Each field of an
 * interlaced picture is converted by itself. A change of primaries or of curve is refused, except
 * among those of standard-range video. */
KILN_API kiln_status kiln_picture_convert(kiln_context* context, const kiln_picture* from,
                                          kiln_picture* to);

/* Whether a picture's colours have been mixed with a background by its alpha. */
typedef enum kiln_alpha_mode KILN_INT {
  KILN_ALPHA_STRAIGHT = 0,
  KILN_ALPHA_PREMULTIPLIED = 1,
  KILN_ALPHA_PREMULTIPLIED_WITH_WHITE = 2
} kiln_alpha_mode;

/* Turns a picture whose alpha is of this mode into one with straight alpha, in place. A picture
 * without alpha stays as it is. */
KILN_API kiln_status kiln_picture_straighten(kiln_context* context, kiln_picture* picture,
                                             kiln_alpha_mode mode);

/* Any memory works for a picture, but these two kinds reach a GPU without a copy by the CPU.
 * Registered memory must stay mapped, in whole pages, until it is released. Memory that the driver
 * will not take is still accepted, and is copied. Whatever is left is released with the context. */
KILN_API kiln_status kiln_memory_allocate(kiln_context* context, size_t size, void** data);
KILN_API kiln_status kiln_memory_register(kiln_context* context, void* data, size_t size);
/* Frees allocated memory, or forgets registered memory. */
KILN_API void kiln_memory_release(kiln_context* context, void* data);

/* ---- Streams ---- */

typedef enum kiln_codec KILN_INT { KILN_CODEC_PYROWAVE = 1, KILN_CODEC_PRORES = 2 } kiln_codec;

/* ProRes's profiles. */
typedef enum kiln_profile KILN_INT {
  KILN_PROFILE_UNKNOWN = 0,
  KILN_PROFILE_PROXY = 1,
  KILN_PROFILE_LT = 2,
  KILN_PROFILE_STANDARD = 3,
  KILN_PROFILE_HQ = 4,
  KILN_PROFILE_4444 = 5,
  KILN_PROFILE_4444_XQ = 6
} kiln_profile;

/* What the frames of a stream share. Each codec's header says which members it uses. */
typedef struct kiln_stream_info {
  uint32_t struct_size;
  kiln_codec codec;
  uint32_t width;
  uint32_t height;
  kiln_chroma chroma;
  uint32_t bit_depth;
  /* Each known member overrides what the frames say, or tells an encoder what to signal. */
  kiln_color color;
  /* Frames a second, as a fraction. A numerator of 0 means unknown, or unrelated images. */
  uint32_t rate_numerator;
  uint32_t rate_denominator;

  /* The rest is for ProRes. */
  kiln_profile profile;
  /* A pixel's width over its height. A numerator of 0 means unknown. */
  uint32_t aspect_numerator;
  uint32_t aspect_denominator;
  kiln_field_order field_order;
  /* 0 for no alpha, 8 or 16. */
  uint32_t alpha_depth;
  /* Nonzero makes a decoder ignore alpha, as a QuickTime depth of 24 asks, and kiln_stream_fit
   * leave it out. */
  uint32_t is_opaque;
  /* Set by kiln_probe: four bytes that name the encoder's maker. */
  char encoder_id[4];

  /* For both codecs, and set by the library: what it found of `color` in a frame or a PWV1 header.
   * A member of `color` that still equals this one gives way to a frame that states another. */
  kiln_color found_color;
} kiln_stream_info;

/* Completes a stream for encoding pictures like this one, so that it loses least of them. The
 * planes are not used. Set the codec, and whatever you want of profile, alpha_depth, is_opaque,
 * bit_depth, field_order and color. This sets the rest of those, the size and the subsampling.
 * RGB that states neither primaries nor curve is taken for BT.709. For a picture with a crop, a
 * size that the stream has already is kept, and otherwise it is the crop's. */
KILN_API kiln_status kiln_stream_fit(kiln_stream_info* stream, const kiln_picture* picture);

/* Reads a frame's header. Safe on untrusted bytes, as every function that takes a frame is. */
KILN_API kiln_status kiln_probe(kiln_codec codec, const void* frame, size_t size,
                                kiln_stream_info* info);

/* Parses a frame strictly, as the most demanding decoders do, and compares it with what its
 * container says in `stream`. A broken rule gives KILN_ERROR_CORRUPT, and of several the message
 * names one that points to damage. What every decoder takes but is unwise goes to `advise`, which
 * may be NULL. */
KILN_API kiln_status kiln_verify(kiln_context* context, const kiln_stream_info* stream,
                                 const void* frame, size_t size, kiln_log advise, void* opaque);

typedef struct kiln_stage_time {
  /* A static string. */
  const char* name;
  double microseconds;
  /* Nonzero for a GPU's stage, which runs while the CPU is in its stage "wait". */
  uint32_t on_gpu;
} kiln_stage_time;

/* Where the time of the last frame went. */
typedef struct kiln_timings {
  uint32_t struct_size;
  uint32_t stage_count;
  kiln_stage_time stages[16];
} kiln_timings;

/* ---- Decoding ---- */

typedef struct kiln_decoder kiln_decoder;

KILN_API kiln_status kiln_decoder_create(kiln_context* context, const kiln_stream_info* stream,
                                         kiln_decoder** decoder);
KILN_API void kiln_decoder_destroy(kiln_decoder* decoder);

/* What a decoder makes of a frame, from its header, the stream and the frames before it. */
typedef struct kiln_decoder_info {
  uint32_t struct_size;
  /* Where pictures in memory are worked on: never KILN_BACKEND_AUTO. */
  kiln_backend backend;
  /* The planar format that holds the frame's samples as they are, and its alpha if that counts. */
  kiln_pixel_format format;
  /* As kiln_decode will set them. */
  kiln_color color;
  kiln_field_order field_order;
} kiln_decoder_info;

/* Reads only the frame's header, and changes nothing. With no frame it sets only `backend`. */
KILN_API kiln_status kiln_decoder_describe(const kiln_decoder* decoder, const void* frame,
                                           size_t size, kiln_decoder_info* info);

/* From now on, scales this part of each frame to the size of the picture that it is decoded into.
 * NULL ends that. Damage to parts of a frame that are not needed may go unreported. */
KILN_API kiln_status kiln_decoder_set_crop(kiln_decoder* decoder, const kiln_rectangle* crop);

/* Decodes one frame into a picture of any pixel format. Without a crop, that has the stream's size
 * unless prores.h allows less. Y'CbCr keeps the stream's matrix and range. Where nothing states a
 * matrix, it is that of kiln_picture_matrix for the stream's size. Alpha that the stream lacks
 * comes out opaque.
 */
KILN_API kiln_status kiln_decode(kiln_decoder* decoder, const void* frame, size_t size,
                                 kiln_picture* picture);
KILN_API kiln_status kiln_decoder_timings(const kiln_decoder* decoder, kiln_timings* timings);

/* ---- Encoding ---- */

typedef struct kiln_encoder kiln_encoder;

typedef enum kiln_effort KILN_INT {
  KILN_EFFORT_DEFAULT = 0,
  /* A better picture in the same bytes, in several times the time. */
  KILN_EFFORT_BEST = 1
} kiln_effort;

typedef struct kiln_encoder_options {
  uint32_t struct_size;
  kiln_effort effort;
  /* For PyroWave: blocks that would be larger are coded more coarsely. Set it to the size of a
   * packet, which is at least 64. Default: no limit. */
  uint32_t max_block_size;

  /* The rest is for ProRes. */
  /* In macroblocks: 1, 2, 4 or 8. Default: 8. */
  uint32_t slice_width;
  /* Nonzero weights all frequencies alike. Default: Apple's matrices for the profile. */
  uint32_t flat_weights;
  /* Each replaces one matrix with 64 weights from 2 to 63, row by row. */
  const uint8_t* luma_weights;
  const uint8_t* chroma_weights;
} kiln_encoder_options;

typedef struct kiln_frame_options {
  uint32_t struct_size;
  /* The most bytes that this frame may take, alpha aside. Default: the encoder's default_budget. */
  size_t budget;
  /* For PyroWave. If has_sequence is nonzero, the frame's sequence number is the low three bits of
   * `sequence`. Default: one more than the last frame's. */
  uint32_t has_sequence;
  uint32_t sequence;
} kiln_frame_options;

typedef struct kiln_encoder_info {
  uint32_t struct_size;
  /* The lowest budget that works. */
  size_t min_frame_size;
  /* No frame is larger, whatever its budget. */
  size_t max_frame_size;
  /* A ProRes profile's nominal size. 0 for PyroWave, whose default is the buffer's capacity. */
  size_t default_budget;
  /* Alpha is lossless, and may add this much to the budget. */
  size_t max_alpha_size;
  /* A good budget for either codec: the nominal size, or kiln_pyrowave_usual_budget. */
  size_t usual_budget;
  /* Where pictures in memory are worked on: never KILN_BACKEND_AUTO. */
  kiln_backend backend;
  /* What the frames will have. Colour that the stream leaves unknown may yet follow a picture. */
  kiln_profile profile;
  kiln_chroma chroma;
  uint32_t alpha_depth;
  kiln_color color;
} kiln_encoder_info;

/* options may be NULL. */
KILN_API kiln_status kiln_encoder_create(kiln_context* context, const kiln_stream_info* stream,
                                         const kiln_encoder_options* options,
                                         kiln_encoder** encoder);
KILN_API void kiln_encoder_destroy(kiln_encoder* encoder);
KILN_API kiln_status kiln_encoder_describe(const kiln_encoder* encoder, kiln_encoder_info* info);

/* Encodes a picture of any pixel format, which has the stream's size or a crop, and sets *size to
 * the frame's bytes. The buffer must hold the budget and max_alpha_size, or else max_frame_size.
 * options may be NULL.
 *
 * Colour that the stream leaves unknown follows the picture. Where the two differ in matrix, range,
 * siting or subsampling, the samples are converted. Where they differ in primaries or curve, other
 * than among those of standard-range video, the picture is refused. Y'CbCr that states no matrix
 * keeps its samples. */
KILN_API kiln_status kiln_encode(kiln_encoder* encoder, const kiln_picture* picture,
                                 const kiln_frame_options* options, void* buffer, size_t capacity,
                                 size_t* size);
KILN_API kiln_status kiln_encoder_timings(const kiln_encoder* encoder, kiln_timings* timings);

#ifdef __cplusplus
}
#endif

#endif
