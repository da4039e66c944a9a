#include "framekiln/prores.h"

#include "prores/syntax/tables.hpp"

using kiln::prores::Profile;

const char* kiln_prores_fourcc(kiln_profile profile) {
  return Profile::Exists(profile) ? Profile::Of(profile).fourcc : nullptr;
}

const char* kiln_prores_name(kiln_profile profile) {
  return Profile::Exists(profile) ? Profile::Of(profile).name : nullptr;
}
