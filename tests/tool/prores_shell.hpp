#pragma once

#include <string>

#include "support/backends.hpp"
#include "support/coding.hpp"
#include "support/files.hpp"
#include "tool/shell.hpp"

namespace kiln::test {

class ProresShellTest : public ShellTest {
 protected:
  // FFmpeg reads the file without complaint, and both the tool and every instruction set come
  // within one code of it, with the same alpha.
  static void ExpectAsFfmpeg(const std::string& path, const std::string& input_options = "") {
    const std::string format_name = Info(path)["pixel_format"];
    EXPECT_EQ(Must("ffmpeg -v error -xerror -y " + input_options + " -i " + path +
                   " -map 0:v -c copy -f rawvideo frames -map 0:v -fps_mode passthrough -pix_fmt " +
                   format_name + " -f rawvideo theirs"),
              "");
    Must("framekiln decode " + path + " -fo ours.yuv");
    const Buffer frames = ReadFile("frames");
    const Buffer theirs = ReadFile("theirs");
    const Buffer tools = ReadFile("ours.yuv");

    const kiln_stream_info stream = Probe(KILN_CODEC_PRORES, frames);
    Image image(
        Planar(stream.chroma, static_cast<int>(stream.bit_depth), format_name.starts_with("yuva")),
        static_cast<int>(stream.width), static_cast<int>(stream.height));
    ExpectClose(tools, theirs, image);
    for (const std::string& name : InstructionSets()) {
      Decoder decoder(ContextFor(name), stream);
      Buffer ours;
      for (std::span rest(frames); !rest.empty();) {
        const size_t size = rest[0] << 24 | rest[1] << 16 | rest[2] << 8 | rest[3];
        decoder.Decode(rest.first(size), image);
        ours.insert(ours.end(), image.bytes().begin(), image.bytes().end());
        rest = rest.subspan(size);
      }
      SCOPED_TRACE(name);
      ExpectClose(ours, theirs, image);
    }
  }

 private:
  static void ExpectClose(const Buffer& ours, const Buffer& theirs, const Image& layout) {
    ASSERT_EQ(ours.size(), theirs.size());
    const size_t frame_bytes = layout.bytes().size();
    const size_t color_bytes = frame_bytes - layout.planes[3].size;
    for (size_t start = 0; start < ours.size(); start += frame_bytes) {
      EXPECT_LE(LargestDifference16(&ours[start], &theirs[start], color_bytes), 1);
      EXPECT_EQ(LargestDifference16(&ours[start] + color_bytes, &theirs[start] + color_bytes,
                                    frame_bytes - color_bytes),
                0);
    }
  }
};

}  // namespace kiln::test
