# libFuzzer's programs. Only the code under test reports its coverage.
set(coverage -fsanitize=fuzzer-no-link)
target_compile_options(kiln_objects PRIVATE ${coverage})
# Tracing comparisons helps a fuzzer with syntax, but only slows the kernels.
get_target_property(kernels kiln_objects SOURCES)
list(FILTER kernels INCLUDE REGEX "/cpu/|^picture/")
list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/src/)
set_property(SOURCE ${kernels} TARGET_DIRECTORY kiln_objects
  APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)

foreach(name IN ITEMS Assembler MovieReader ProresDecoder ProresEncoder PyrowaveDecoder PyrowaveEncoder Verifier)
  add_executable(fuzz_${name} entry.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE KILN_FUZZ_TARGET=Fuzz${name})
  target_link_libraries(fuzz_${name} PRIVATE kiln_test_support kiln_objects)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()

add_executable(write_seeds write_seeds.cpp)
target_link_libraries(write_seeds PRIVATE kiln_test_support kiln_objects)
