// framekiln-bench needs nothing but the library, so it runs on machines without FFmpeg.

#include <cstdio>
#include <exception>
#include <map>

#include <CLI/CLI.hpp>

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
  app.add_option("files", files, ".pwv1 files; the first picture of each is the source")
      ->required();
  app.add_option("--device", settings.context.backend, "cpu or vulkan")
      ->transform(
          Names<kiln_backend>({{"cpu", KILN_BACKEND_CPU}, {"vulkan", KILN_BACKEND_VULKAN}}));
  app.add_option("--threads", settings.context.threads, "Default: all cores");
  app.add_option("--instruction-set", instruction_set, "Such as AVX2. Default: the fastest");
  app.add_option("--effort", settings.encoder.effort, "default or best")
      ->transform(
          Names<kiln_effort>({{"default", KILN_EFFORT_DEFAULT}, {"best", KILN_EFFORT_BEST}}));
  app.add_option("--pixel-format", settings.format, "nv12, p010 or rgba. Default: the stream's own")
      ->transform(Names<kiln_pixel_format>(
          {{"nv12", KILN_FORMAT_NV12}, {"p010", KILN_FORMAT_P010}, {"rgba", KILN_FORMAT_RGBA}}));
  app.add_option("--bytes-per-frame", settings.budget, "Default: 400000 at 1080p, 1200000 at 4K");
  app.add_option("--frames", settings.frames, "How many to time")->check(CLI::PositiveNumber);
  app.add_option("--pace", settings.pace, "Frames a second. Default: back to back");
  app.add_flag("--registered", settings.registers_memory, "Register the pictures' memory");
  app.add_flag("--time-gpu", settings.context.time_gpu, "Show the GPU's stages");
  app.add_option("--upstream", settings.upstream, "Upstream PyroWave's shared library");
  CLI11_PARSE(app, argc, argv);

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
