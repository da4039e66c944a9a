/* What is particular to ProRes. It runs on the CPU and on Vulkan.
 *
 * A frame is a whole QuickTime sample, from its size field on, with both fields of an interlaced
 * picture. It states neither its profile nor a bit depth.
 *
 * Decoding.  Only the stream's width and height must be set; each frame tells the rest, and its
 *            field order holds whatever the stream says. Y'CbCr is clamped to 4..2^d-5, or to
 *            1..2^d-2 below 10 bits. Alpha changes depth by dropping or repeating bits. A spoiled
 *            slice is filled from its surroundings, and kiln_decode returns KILN_ERROR_DAMAGED.
 * Scrubbing. Give kiln_decode a picture of half or a quarter of the stream's width and height,
 *            rounded up, and it skips the high frequencies. The size may change with every frame.
 *            A decoder that has a crop scales from the smallest of these sizes that is large
 * enough. Encoding.  The stream's profile decides the subsampling. Without one it is 4444 for 4:4:4
 * or for alpha, and otherwise HQ. Alpha needs a 4444 profile and the stream's alpha_depth. A frame
 * is interlaced if the stream or the picture is, and must then have an even height. Full-range
 * pictures are converted to limited range.
 */
#ifndef FRAMEKILN_PRORES_H
#define FRAMEKILN_PRORES_H

#include "framekiln/framekiln.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The four characters by which containers name a profile, such as "apch", or NULL. */
KILN_API const char* kiln_prores_fourcc(kiln_profile profile);
/* Apple's name for a profile, such as "Apple ProRes 422 HQ", or NULL. */
KILN_API const char* kiln_prores_name(kiln_profile profile);
/* The profile that a frame's subsampling, matrices and size point to, for frames that come without
 * a container. KILN_PROFILE_UNKNOWN if its header is unreadable. */
KILN_API kiln_profile kiln_prores_guess_profile(const void* frame, size_t size);

#ifdef __cplusplus
}
#endif

#endif
