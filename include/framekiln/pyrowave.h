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
 * zero: pass their true colour to the decoder in kiln_stream_info.color.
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

/* The error that PyroWave encoders minimise, for Y', Cb and Cr: the squared difference between the
 * source's coefficients and the frame's, weighted by how visible each band is. */
KILN_API kiln_status kiln_pyrowave_weighted_error(kiln_context* context,
                                                  const kiln_stream_info* stream,
                                                  const kiln_picture* source, const void* frame,
                                                  size_t size, double errors[3]);

#ifdef __cplusplus
}
#endif

#endif
