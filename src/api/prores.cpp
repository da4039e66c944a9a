#include "framekiln/prores.h"

#include "api/guard.hpp"
#include "prores/syntax/headers.hpp"

using kiln::prores::Profile;

const char* kiln_prores_fourcc(kiln_profile profile) {
  return Profile::Exists(profile) ? Profile::Of(profile).fourcc : nullptr;
}

const char* kiln_prores_name(kiln_profile profile) {
  return Profile::Exists(profile) ? Profile::Of(profile).name : nullptr;
}

kiln_profile kiln_prores_guess_profile(const void* frame, size_t size) {
  kiln_profile profile = KILN_PROFILE_UNKNOWN;
  kiln::Guard([&] {
    profile = kiln::prores::FrameHeader::Read(kiln::BytesAt(frame, size, "frame")).GuessProfile();
  });
  return profile;
}
