// Programs that were built against an earlier release rely on these numbers. A struct that starts
// with struct_size may gain members at its end, and nothing else may change. exported_symbols.txt
// pins the functions.

#include <gtest/gtest.h>

#include "framekiln/movie.h"
#include "framekiln/pyrowave.h"
#include "framekiln/vulkan.h"

namespace {

struct Member {
  const char* name;
  size_t offset;
  size_t pinned;
};

void ExpectLayout(const char* type, std::initializer_list<Member> members) {
  for (const Member& member : members)
    EXPECT_EQ(member.offset, member.pinned) << type << "." << member.name;
}

#define AT(member, pinned) \
  Member { #member, offsetof(Struct, member), pinned }
#define EXPECT_LAYOUT(type, size, ...)                                   \
  {                                                                      \
    using Struct = type;                                                 \
    ExpectLayout(#type, {{"(end)", sizeof(Struct), size}, __VA_ARGS__}); \
  }

TEST(Abi, StructsKeepTheirSizesAndOffsets) {
  if (sizeof(void*) != 8) GTEST_SKIP() << "the numbers are for 64-bit systems";
  EXPECT_LAYOUT(kiln_context_options, 72, AT(backend, 4), AT(gpu_id, 8), AT(threads, 12),
                AT(max_side, 16), AT(time_gpu, 20), AT(max_pixels, 24), AT(instruction_set, 32),
                AT(parallel_for, 40), AT(log, 48), AT(opaque, 56), AT(side_queue_count, 64));
  EXPECT_LAYOUT(kiln_context_info, 24, AT(threads, 4), AT(instruction_set, 8), AT(gpu_name, 16));
  EXPECT_LAYOUT(kiln_gpu_info, 268, AT(id, 4), AT(is_software, 8), AT(name, 12));
  EXPECT_LAYOUT(kiln_color, 20, AT(primaries, 0), AT(transfer, 4), AT(matrix, 8), AT(range, 12),
                AT(siting, 16));
  EXPECT_LAYOUT(kiln_plane, 24, AT(data, 0), AT(stride, 8), AT(size, 16));
  EXPECT_LAYOUT(kiln_picture, 152, AT(format, 4), AT(width, 8), AT(height, 12), AT(color, 16),
                AT(field_order, 36), AT(planes, 40), AT(crop, 136));
  EXPECT_LAYOUT(kiln_rectangle, 16, AT(x, 0), AT(y, 4), AT(width, 8), AT(height, 12));
  EXPECT_LAYOUT(kiln_stream_info, 100, AT(codec, 4), AT(width, 8), AT(height, 12), AT(chroma, 16),
                AT(bit_depth, 20), AT(color, 24), AT(rate_numerator, 44), AT(rate_denominator, 48),
                AT(profile, 52), AT(aspect_numerator, 56), AT(aspect_denominator, 60),
                AT(field_order, 64), AT(alpha_depth, 68), AT(is_opaque, 72), AT(encoder_id, 76),
                AT(found_color, 80));
  EXPECT_LAYOUT(kiln_format_info, 56, AT(next, 4), AT(chroma, 8), AT(bit_depth, 12),
                AT(alpha_depth, 16), AT(is_rgb, 20), AT(plane_count, 24), AT(name, 28),
                AT(is_float, 48), AT(is_gray, 52));
  EXPECT_LAYOUT(kiln_decoder_info, 36, AT(backend, 4), AT(format, 8), AT(color, 12),
                AT(field_order, 32));
  EXPECT_LAYOUT(kiln_stage_time, 24, AT(name, 0), AT(microseconds, 8), AT(on_gpu, 16));
  EXPECT_LAYOUT(kiln_timings, 392, AT(stage_count, 4), AT(stages, 8));
  EXPECT_LAYOUT(kiln_encoder_options, 40, AT(effort, 4), AT(max_block_size, 8), AT(slice_width, 12),
                AT(flat_weights, 16), AT(luma_weights, 24), AT(chroma_weights, 32));
  EXPECT_LAYOUT(kiln_frame_options, 24, AT(budget, 8), AT(has_sequence, 16), AT(sequence, 20));
  EXPECT_LAYOUT(kiln_encoder_info, 88, AT(min_frame_size, 8), AT(max_frame_size, 16),
                AT(default_budget, 24), AT(max_alpha_size, 32), AT(usual_budget, 40),
                AT(backend, 48), AT(profile, 52), AT(chroma, 56), AT(alpha_depth, 60),
                AT(color, 64));
  EXPECT_LAYOUT(kiln_packet, 16, AT(data, 0), AT(size, 8));
  EXPECT_LAYOUT(kiln_packets, 32, AT(count, 4), AT(critical_count, 8), AT(oversized_count, 12),
                AT(packets, 16), AT(kinds, 24));
  EXPECT_LAYOUT(kiln_packetiser_options, 16, AT(framing, 4), AT(parity, 8));
  EXPECT_LAYOUT(kiln_assembler_options, 12, AT(conceal, 4), AT(follow_size, 8));
  EXPECT_LAYOUT(kiln_reception, 64, AT(readiness, 4), AT(frame_number, 8),
                AT(has_critical_packets, 12), AT(blocks_received, 16), AT(blocks_sent, 20),
                AT(blocks_concealed, 24), AT(data, 32), AT(size, 40), AT(width, 48), AT(height, 52),
                AT(chroma, 56), AT(packets_recovered, 60));
  EXPECT_LAYOUT(kiln_vulkan_requirements, 144, AT(api_version, 4), AT(queue_family, 8),
                AT(extension_count, 12), AT(extensions, 16));
  EXPECT_LAYOUT(kiln_vulkan_device, 104, AT(queue_family, 4), AT(get_instance_proc_addr, 8),
                AT(instance, 16), AT(physical_device, 24), AT(device, 32), AT(queue, 40),
                AT(extensions, 48), AT(extension_count, 56), AT(lock_queue, 64),
                AT(unlock_queue, 72), AT(opaque, 80), AT(takes_all_prores, 88),
                AT(side_queue_count, 92), AT(side_queues, 96));
  EXPECT_LAYOUT(kiln_vulkan_image, 24, AT(image, 0), AT(format, 8), AT(layout, 12),
                AT(final_layout, 16), AT(external_family, 20));
  EXPECT_LAYOUT(kiln_vulkan_picture, 216, AT(format, 4), AT(width, 8), AT(height, 12),
                AT(color, 16), AT(images, 40), AT(views, 112), AT(alpha_image, 136),
                AT(alpha_view, 160), AT(buffer, 168), AT(buffer_offset, 176), AT(buffer_size, 184),
                AT(field_order, 192), AT(crop, 196));
  EXPECT_LAYOUT(kiln_vulkan_semaphore, 16, AT(semaphore, 0), AT(value, 8));
  EXPECT_LAYOUT(kiln_vulkan_work, 48, AT(wait_count, 4), AT(signal_count, 8), AT(waits, 16),
                AT(signals, 24), AT(command_buffer, 32), AT(keeps_frame, 40),
                AT(is_independent, 44));
  EXPECT_LAYOUT(kiln_vulkan_handle, 112, AT(kind, 4), AT(handle, 8), AT(format, 16), AT(width, 20),
                AT(height, 24), AT(usage, 28), AT(flags, 32), AT(plane_count, 36),
                AT(drm_modifier, 40), AT(plane_offsets, 48), AT(plane_strides, 80));
  EXPECT_LAYOUT(kiln_vulkan_imported, 32, AT(image, 0), AT(semaphore, 24));
}

TEST(Abi, ThoseOfMoviesDoToo) {
  if (sizeof(void*) != 8) GTEST_SKIP() << "the numbers are for 64-bit systems";
  EXPECT_LAYOUT(kiln_sound_track, 136, AT(format, 0), AT(sample_rate, 4), AT(channels, 8),
                AT(is_disabled, 12), AT(speakers, 16), AT(language, 80), AT(title, 88), AT(id, 96),
                AT(codec, 100), AT(edit_count, 108), AT(start, 112), AT(end, 120),
                AT(packet_count, 128));
  EXPECT_LAYOUT(kiln_timecode, 40, AT(label, 0), AT(start, 16), AT(lead, 24),
                AT(rate_numerator, 32), AT(rate_denominator, 36));
  EXPECT_LAYOUT(kiln_tag, 16, AT(key, 0), AT(value, 8));
  EXPECT_LAYOUT(kiln_fraction, 8, AT(numerator, 0), AT(denominator, 4));
  EXPECT_LAYOUT(kiln_aperture, 32, AT(width, 0), AT(height, 8), AT(x, 16), AT(y, 24));
  EXPECT_LAYOUT(kiln_hdr_levels, 28, AT(chromaticities, 0), AT(max_luminance, 16),
                AT(min_luminance, 20), AT(max_content, 24), AT(max_average, 26));
  EXPECT_LAYOUT(kiln_movie_info, 272, AT(container, 4), AT(stream, 8), AT(ticks_per_second, 16),
                AT(is_mirrored, 20), AT(rotation, 24), AT(alpha_mode, 28), AT(clean_aperture, 32),
                AT(hdr, 64), AT(gamma, 96), AT(log_curve, 104), AT(icc_profile, 112),
                AT(icc_profile_size, 120), AT(timecode_count, 124), AT(timecodes, 128),
                AT(reel, 136), AT(title, 144), AT(language, 152), AT(tag_count, 156), AT(tags, 160),
                AT(sound, 168), AT(sound_count, 176), AT(format, 180), AT(frame_count, 184),
                AT(duration, 192), AT(declared, 200), AT(id, 208), AT(codec, 212),
                AT(video_track_count, 220), AT(unread, 224), AT(salvage, 232));
  EXPECT_LAYOUT(kiln_salvage, 40, AT(indexed_frames, 0), AT(lost_frames, 8), AT(unknown_bytes, 16),
                AT(first_unknown_frame, 24), AT(assumed, 32));
  EXPECT_LAYOUT(kiln_frame_time, 16, AT(start, 0), AT(duration, 8));
  EXPECT_LAYOUT(kiln_movie_options, 64, AT(video_track, 4), AT(data, 8), AT(read, 16),
                AT(opaque, 24), AT(size, 32), AT(is_lazy, 40), AT(any_codec, 44), AT(salvage, 48),
                AT(like, 56));
  EXPECT_LAYOUT(kiln_movie_packet, 48, AT(size, 4), AT(offset, 8), AT(time, 16), AT(skip, 32),
                AT(stream, 40));
  EXPECT_LAYOUT(kiln_recorder_options, 32, AT(replace, 4), AT(write, 8), AT(opaque, 16),
                AT(takes_damage, 24));
}

}  // namespace
