#include <cstdio>

#include "../../cli/pwv1.hpp"
#include "fuzz/targets.hpp"
#include "model/require.hpp"

namespace kiln::test {

void FuzzPwv1Reader(Input input) {
  Buffer bytes(input.begin(), input.end());
  if (bytes.empty()) return;
  auto file = std::make_unique<cli::File>("input", fmemopen(bytes.data(), bytes.size(), "rb"));
  size_t end = 24;
  bool is_faithful = true;
  try {
    const auto reader = cli::ReadPwv1(std::move(file));
    cli::AsPwv1Stream(reader->stream());
    while (const auto frame = reader->Next()) {
      end += 4 + frame->size();
      is_faithful = is_faithful && end <= input.size() &&
                    std::ranges::equal(*frame, input.subspan(end - frame->size(), frame->size()));
    }
    is_faithful = is_faithful && end == input.size();
  } catch (const std::runtime_error& error) {
    model::Require(std::string_view(error.what()).starts_with("input"), "an error names no file");
  }
  model::Require(is_faithful, "the frames are not the file's");
}

}  // namespace kiln::test
