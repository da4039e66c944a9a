#include "tool/shell.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>

namespace kiln::test {

namespace fs = std::filesystem;

void ShellTest::SetUp() {
  folder_ =
      fs::temp_directory_path() / ("framekiln-test-" + std::to_string(std::random_device()()));
  fs::create_directory(folder_);
  fs::current_path(folder_);
  setenv("TOOLS", KILN_TOOLS_DIR, 1);
  setenv("SOURCE", KILN_SOURCE_DIR, 1);
  setenv("VECTORS", KILN_VECTORS_DIR, 1);
}

void ShellTest::TearDown() {
  fs::current_path(folder_.parent_path());
  fs::remove_all(folder_);
}

Outcome ShellTest::Sh(const std::string& command) {
  setenv("COMMAND", command.c_str(), 1);
  std::FILE* pipe = popen(
      R"(PATH="${KILN_TEST_PATH:+$KILN_TEST_PATH:}$TOOLS:$PATH" bash -o pipefail -c "$COMMAND" 2>&1 </dev/null)",
      "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start a shell");
  std::string text;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) text += static_cast<char>(c);
  const int status = pclose(pipe);
  return {WEXITSTATUS(status), text};
}

std::string ShellTest::Must(const std::string& command) {
  const Outcome outcome = Sh(command);
  if (outcome.status != 0) throw std::runtime_error(command + " failed: " + outcome.text);
  return outcome.text;
}

void ShellTest::MakeVideo(const std::string& path, const std::string& options,
                          const std::string& size, int frames) {
  Must("ffmpeg -v error -f lavfi -i testsrc=r=30000/1001:s=" + size + " -frames:v " +
       std::to_string(frames) + " -strict -1 " + (options.empty() ? "-pix_fmt yuv420p" : options) +
       " 'file:" + path + "'");
}

std::vector<std::string> ShellTest::Files(const std::string& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

}  // namespace kiln::test
