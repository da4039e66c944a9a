/* What is particular to PyroWave.
 *
 * A stream is 4:2:0, with even width and height, or 4:4:4, and at most 16384 pixels a side.
 *
 * Frames do not say how many bits their source had, yet their levels depend on it. So give the
 * encoder and the decoder the same kiln_stream_info.bit_depth, from 8 to 16. With 0, each takes the
 * depth of its picture.
 *
 * Frames signal BT.709 or BT.2020 primaries and matrix, the sRGB or the PQ curve, range and siting.
 * The encoder converts a BT.601 picture, and signals any standard-range curve as sRGB. It refuses
 * colour that it can only mislabel, such as HLG. Frames of other encoders often leave these bits
 * zero: pass their true colour to the decoder in kiln_stream_info.color. RGB is coded in limited
 * range unless the stream says otherwise, as one from kiln_stream_fit does.
 */
#ifndef FRAMEKILN_PYROWAVE_H
#define FRAMEKILN_PYROWAVE_H

#include "framekiln/framekiln.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A PWV1 file is this header, then each frame behind its size as a little-endian 32-bit number. */
#define KILN_PWV1_HEADER_SIZE 24

KILN_API kiln_status kiln_pwv1_read_header(const void* data, size_t size, kiln_stream_info* stream);
/* Writes KILN_PWV1_HEADER_SIZE bytes. The header holds a bit depth of 0, 8, 10 or 16. */
KILN_API kiln_status kiln_pwv1_write_header(const kiln_stream_info* stream, void* buffer,
                                            size_t capacity);

/* A budget at which most pictures of this size and subsampling are hard to tell from their source:
 * 400 kB at 1080p 4:2:0. 0 for NULL. */
KILN_API size_t kiln_pyrowave_usual_budget(const kiln_stream_info* stream);

/* The error that PyroWave encoders minimise, for Y', Cb and Cr: the squared difference between the
 * source's coefficients and the frame's, weighted by how visible each band is. */
KILN_API kiln_status kiln_pyrowave_weighted_error(kiln_context* context,
                                                  const kiln_stream_info* stream,
                                                  const kiln_picture* source, const void* frame,
                                                  size_t size, double errors[3]);

/* ---- Packets. Each object takes one call at a time. ---- */

#define KILN_MIN_PACKET_SIZE 64

typedef struct kiln_packetiser kiln_packetiser;

typedef struct kiln_packet {
  const uint8_t* data;
  size_t size;
} kiln_packet;

typedef enum kiln_packet_kind KILN_INT {
  KILN_PACKET_DETAIL = 0,
  /* It holds the header or blocks of the coarsest level. Without those there is no picture. */
  KILN_PACKET_CRITICAL = 1,
  /* It can stand in for a lost critical packet, and a receiver may leave it out. */
  KILN_PACKET_PARITY = 2
} kiln_packet_kind;

typedef struct kiln_packets {
  uint32_t struct_size;
  uint32_t count;
  /* How many are critical. They come first, unless parity spreads them through the frame. */
  uint32_t critical_count;
  /* Packets over the size, because of one block. The encoder's max_block_size prevents them. */
  uint32_t oversized_count;
  /* In the order to send them. They and their bytes live until the packetiser's next call. */
  const kiln_packet* packets;
  /* One for each packet. They live as long. */
  const kiln_packet_kind* kinds;
} kiln_packets;

typedef enum kiln_framing KILN_INT {
  /* Each packet is a header and blocks, as upstream's are. */
  KILN_FRAMING_PLAIN = 0,
  /* Moonlight's records. The packets lie back to back, and each but the last is padded to fill its
   * payload. The packet size is the payload's, a multiple of 4; the first packet leaves 8 bytes of
   * it for Moonlight's own header. The encoder's max_block_size should be 8 less. */
  KILN_FRAMING_MOONLIGHT = 1,
  /* For older Moonlight clients: one packet, which is a count and then each plain packet behind its
   * size. */
  KILN_FRAMING_LENGTH_PREFIXED = 2
} kiln_framing;

/* A parity packet is this much longer than the longest packet that it protects. So with parity,
 * make the encoder's max_block_size this much less than the packet size. */
#define KILN_PARITY_OVERHEAD 32

typedef struct kiln_packetiser_options {
  uint32_t struct_size;
  kiln_framing framing;
  /* Parity packets to add, as a share of the frame's other packets, from 0 to 1. 0.02 is usual. It
   * needs plain framing. */
  double parity;
} kiln_packetiser_options;

KILN_API kiln_status kiln_packetiser_create(kiln_context* context, const kiln_stream_info* stream,
                                            size_t packet_size, kiln_packetiser** packetiser);
KILN_API void kiln_packetiser_destroy(kiln_packetiser* packetiser);
/* Holds from the next frame on. NULL restores the defaults. */
KILN_API kiln_status kiln_packetiser_configure(kiln_packetiser* packetiser,
                                               const kiln_packetiser_options* options);
/* Blocks of the coarsest level that the frame leaves out are sent as empty ones, so that a receiver
 * can tell that none was lost. */
KILN_API kiln_status kiln_packetise(kiln_packetiser* packetiser, const void* frame, size_t size,
                                    kiln_packets* packets);

typedef struct kiln_assembler kiln_assembler;

typedef struct kiln_assembler_options {
  uint32_t struct_size;
  /* Nonzero fills what a frame lost with the last frame's detail, where the picture is still. */
  uint32_t conceal;
  /* Nonzero follows a host to another size or subsampling, within the context's limits, once the
   * headers of two frames agree on it. Compare each kiln_reception's with the decoder's. With 0,
   * such headers are refused. */
  uint32_t follow_size;
} kiln_assembler_options;

typedef enum kiln_readiness KILN_INT {
  KILN_NOT_READY = 0,
  /* The critical packets and at least min_share of the blocks have come. */
  KILN_READY_IN_PART = 1,
  KILN_READY_WHOLE = 2
} kiln_readiness;

typedef struct kiln_reception {
  uint32_t struct_size;
  kiln_readiness readiness;
  /* The transport's, if packets came with one. */
  uint32_t frame_number;
  uint32_t has_critical_packets;
  uint32_t blocks_received;
  /* 0 until the header has come. */
  uint32_t blocks_sent;
  /* The rest is set only by kiln_assembler_take. The frame is for kiln_decode or
   * kiln_vulkan_decode, and lives until the next push or take. */
  uint32_t blocks_concealed;
  const uint8_t* data;
  size_t size;
  /* The stream that the assembler now takes, and so the frame's. Both calls always set these. */
  uint32_t width;
  uint32_t height;
  kiln_chroma chroma;
  /* Critical packets of the frame that parity brought back. */
  uint32_t packets_recovered;
} kiln_reception;

/* options may be NULL. */
KILN_API kiln_status kiln_assembler_create(kiln_context* context, const kiln_stream_info* stream,
                                           const kiln_assembler_options* options,
                                           kiln_assembler** assembler);
KILN_API void kiln_assembler_destroy(kiln_assembler* assembler);
/* Forgets every frame and its number, so that whichever comes next is shown. The size stays. */
KILN_API kiln_status kiln_assembler_reset(kiln_assembler* assembler);

/* Takes packets in any order and any kiln_framing, for the last three frames. Duplicates and late
 * packets are ignored, and a packet that fails changes nothing. Two frames in a row that look late
 * are taken for a host that has restarted, and the second is shown.
 *
 * frame_number is the transport's, which grows and may wrap round at 2^32. Pass NULL if it has
 * none: a whole frame is then always shown, even one so late that the frames after it came first.
 */
KILN_API kiln_status kiln_assembler_push(kiln_assembler* assembler, const void* packet, size_t size,
                                         const uint32_t* frame_number);
/* Describes the newest frame. min_share is from 0 to 1; 0.9 is usual, and 1 asks for whole frames.
 */
KILN_API kiln_status kiln_assembler_report(const kiln_assembler* assembler, double min_share,
                                           kiln_reception* reception);
/* Gives the newest frame that is ready and has not been given, and gives up on earlier ones. One
 * that was given in part is given again once it is whole. If there is none, readiness is
 * KILN_NOT_READY. */
KILN_API kiln_status kiln_assembler_take(kiln_assembler* assembler, double min_share,
                                         kiln_reception* frame);

#ifdef __cplusplus
}
#endif

#endif
