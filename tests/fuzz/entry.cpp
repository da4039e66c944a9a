#include "fuzz/targets.hpp"

#ifndef KILN_FUZZ_TARGET
#define KILN_FUZZ_TARGET FuzzVerifier
#endif

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kiln::test::KILN_FUZZ_TARGET({data, size});
  return 0;
}
