#pragma once

#include <array>
#include <atomic>

#include "elements.hpp"

namespace kiln::gst {

// An element's settings, which any thread may change.
class Properties {
 public:
  enum Id : uint8_t {
    kThreads = 1,
    kDevice,
    kProfile,
    kEffort,
    kBytesPerFrame,
    kBitrate,
    kPacketSize,
    kEnd
  };

  static void InstallForDecoder(GObjectClass* type, kiln_codec codec);
  static void InstallForEncoder(GObjectClass* type, kiln_codec codec);

  void Set(guint id, const GValue* value);
  void Get(guint id, GValue* value) const;
  [[nodiscard]] uint32_t operator[](Id id) const { return values_[id]; }

  [[nodiscard]] Context MakeContext(kiln_codec codec) const;

 private:
  std::array<std::atomic<uint32_t>, kEnd> values_{};  // Zero is each one's default.
};

// As caps and the profile property name them.
const char* VariantOf(kiln_profile profile);

}  // namespace kiln::gst
