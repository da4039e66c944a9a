// framekiln-bench needs nothing but the library, so it runs on machines without FFmpeg.

#include <cstdio>
#include <exception>
#include <map>

#include <CLI/CLI.hpp>

#include "framekiln/vulkan.h"
#include "race.hpp"

namespace {

template <class Value>
auto Names(const std::map<std::string, Value>& values) {
  return CLI::CheckedTransformer(values).description("");
}

int Run(int argc, char** argv) {
  kiln::bench::Settings settings;
  std::vector<std::string> files;
  std::string instruction_set;

  CLI::App app("Times Framekiln, and a rival beside it, between pictures and frames in memory.");
  app.add_option("files", files,
                 ".pwv1 or bare ProRes files; the first picture of each is the source")
      ->required();
  app.add_option("--device", settings.context.backend, "cpu or vulkan")
      ->transform(
          Names<kiln_backend>({{"cpu", KILN_BACKEND_CPU}, {"vulkan", KILN_BACKEND_VULKAN}}));
  app.add_option("--threads", settings.context.threads, "Default: all cores");
  app.add_option("--instruction-set", instruction_set, "Such as AVX2. Default: the fastest");
  app.add_option("--effort", settings.encoder.effort, "default or best")
      ->transform(
          Names<kiln_effort>({{"default", KILN_EFFORT_DEFAULT}, {"best", KILN_EFFORT_BEST}}));
  app.add_option("--pixel-format", settings.format,
                 "nv12, p010, v210, rgba or rgba16. Default: the stream's own")
      ->transform(Names<kiln_pixel_format>({{"nv12", KILN_FORMAT_NV12},
                                            {"p010", KILN_FORMAT_P010},
                                            {"v210", KILN_FORMAT_V210},
                                            {"rgba", KILN_FORMAT_RGBA},
                                            {"rgba16", KILN_FORMAT_RGBA16}}));
  app.add_option("--bytes-per-frame", settings.budget,
                 "Default: the profile's size, or 400000 at 1080p and 1200000 at 4K");
  app.add_option("--frames", settings.frames, "How many to time")->check(CLI::PositiveNumber);
  app.add_option("--pace", settings.pace, "Frames a second. Default: back to back");
  app.add_flag("--registered", settings.registers_memory,
               "Register the memory of pictures and frames");
  app.add_flag("--images", settings.uses_images,
               "Keep pictures on the GPU, where FFmpeg then works too");
  app.add_flag("--in-flight", settings.times_frames_in_flight,
               "With --images, also time decoding with several frames in flight");
  app.add_flag("--time-gpu", settings.context.time_gpu, "Show the GPU's stages");
  app.add_flag("--start-up", settings.times_start_up,
               "Also time making a context and codecs, and an empty submission");
  app.add_option("--upstream", settings.upstream, "Upstream PyroWave's shared library");
  app.add_option("--profile", settings.profile, "proxy, lt, standard, hq, 4444 or 4444xq")
      ->transform(Names<kiln_profile>({{"proxy", KILN_PROFILE_PROXY},
                                       {"lt", KILN_PROFILE_LT},
                                       {"standard", KILN_PROFILE_STANDARD},
                                       {"hq", KILN_PROFILE_HQ},
                                       {"4444", KILN_PROFILE_4444},
                                       {"4444xq", KILN_PROFILE_4444_XQ}}));
  app.add_flag("--decode-source", settings.decodes_source, "Time decoding the file's own frame");
  app.add_flag("--scrub", settings.times_scrubbing,
               "Also time decoding ProRes at half and quarter size");
  app.add_option("--ffmpeg", settings.ffmpeg, "FFmpeg's program, as the rival for ProRes");
  app.add_option(
      "--other-decoder", settings.other_decoder,
      "A command that takes a ProRes frame's file and prints its microseconds to decode it");
  CLI11_PARSE(app, argc, argv);

  if (settings.times_frames_in_flight)
    settings.context.side_queue_count = KILN_VULKAN_FRAMES_IN_FLIGHT;
  if (!instruction_set.empty()) settings.context.instruction_set = instruction_set.c_str();
  for (const std::string& file : files) {
    try {
      kiln::bench::Race(file, settings);
    } catch (const std::exception& error) {
      throw std::runtime_error(file + ": " + error.what());
    }
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return Run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "framekiln-bench: %s\n", error.what());
    return 1;
  }
}
