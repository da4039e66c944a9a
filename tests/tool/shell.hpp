// Runs the tool as a user would, from a shell in a folder of its own.
#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace kiln::test {

struct Outcome {
  int status;
  std::string text;  // Both output and errors.
};

inline void PrintTo(const Outcome& outcome, std::ostream* to) {
  *to << "status " << outcome.status << ": " << outcome.text;
}

inline auto Exits(int status, const std::string& text = "") {
  return testing::FieldsAre(status, testing::HasSubstr(text));
}

class ShellTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  // `framekiln` is the one just built in $TOOLS from $SOURCE, and $VECTORS the folder of other
  // encoders' streams. Programs in $KILN_TEST_PATH come first, such as another FFmpeg's.
  static Outcome Sh(const std::string& command);
  // Returns its text, and throws if it fails.
  static std::string Must(const std::string& command);

  // A moving test pattern. `options` may set its format and colour.
  static void MakeVideo(const std::string& path, const std::string& options = "",
                        const std::string& size = "160x96", int frames = 5);
  static nlohmann::json Info(const std::string& path) {
    return nlohmann::json::parse(Must("framekiln info --json " + path));
  }
  static std::vector<std::string> Files(const std::string& folder = ".");

 private:
  std::filesystem::path folder_;
};

}  // namespace kiln::test
