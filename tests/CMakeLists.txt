if(KILN_GTEST_SOURCE_DIR)
  add_subdirectory(${KILN_GTEST_SOURCE_DIR} googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()
include(GoogleTest)
set(KILN_VECTORS_DIR ${PROJECT_SOURCE_DIR}/../shared/vectors CACHE PATH "Streams from other encoders")

add_library(kiln_test_support STATIC
  fuzz/choices.cpp
  fuzz/encoders.cpp
  fuzz/movies.cpp
  fuzz/readers.cpp
  fuzz/seeds.cpp
  model/atoms.cpp
  model/color.cpp
  model/dct.cpp
  model/prores_bits.cpp
  model/prores_frame.cpp
  model/pyrowave_frame.cpp
  model/scaler.cpp
  model/wavelet.cpp
  support/files.cpp
  support/guarded.cpp
  support/image.cpp
  support/recordings.cpp
)
target_include_directories(kiln_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(kiln_test_support PUBLIC
  KILN_VECTORS_DIR="${KILN_VECTORS_DIR}"
  KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  KILN_TOOLS_DIR="${PROJECT_BINARY_DIR}"
)
target_link_libraries(kiln_test_support PUBLIC GTest::gmock_main)

# The test presets turn Vulkan's validation layer on, and any report of it fails a test.
function(kiln_discover_tests target)
  gtest_discover_tests(${target} NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "Validation Error|VUID-|SYNC-HAZARD" ${ARGN})
endfunction()

function(kiln_add_tests target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE kiln_test_support)
  # The models do the heavy work, and the tests themselves compile much faster like this.
  target_compile_options(${target} PRIVATE -O0)
  string(REGEX REPLACE "kiln_|_tests" "" label ${target})
  kiln_discover_tests(${target} LABELS ${label})
endfunction()

kiln_add_tests(kiln_library_tests
  api/abi_test.cpp
  api/arguments_test.cpp
  api/context_test.cpp
  api/properties_test.cpp
  api/rules_test.cpp
  golden/golden_test.cpp
  movie/reading_test.cpp
  movie/recording_test.cpp
  movie/salvage_test.cpp
  picture/coded_scaling_test.cpp
  picture/conversion_test.cpp
  picture/formats_test.cpp
  picture/scaling_test.cpp
  prores/accuracy_test.cpp
  prores/damage_test.cpp
  prores/decoder_test.cpp
  prores/encoder_test.cpp
  prores/scrubbing_test.cpp
  prores/vectors_test.cpp
  prores/verifier_test.cpp
  pyrowave/color_test.cpp
  pyrowave/concealment_test.cpp
  pyrowave/damage_test.cpp
  pyrowave/decoder_test.cpp
  pyrowave/encoder_test.cpp
  pyrowave/packetiser_test.cpp
  pyrowave/transport_test.cpp
  pyrowave/verifier_test.cpp
  vulkan/shaders_test.cpp
)
target_link_libraries(kiln_library_tests PRIVATE kiln_objects)
# Lavapipe again, with subgroups of 4 instead of 8.
kiln_discover_tests(kiln_library_tests ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=128
  TEST_FILTER "Pyrowave??coder.*/Vulkan" TEST_SUFFIX "/Narrow")

add_executable(kiln_fingerprint fingerprint.cpp)
target_link_libraries(kiln_fingerprint PRIVATE kiln_test_support kiln_objects)
if(KILN_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
if(CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(rapidcheck REQUIRED)
target_sources(kiln_library_tests PRIVATE api/lifetime_test.cpp pyrowave/assembler_test.cpp)
target_link_libraries(kiln_library_tests PRIVATE rapidcheck)
find_package(Vulkan REQUIRED)
kiln_add_tests(kiln_vulkan_tests vulkan/client.cpp vulkan/failure_test.cpp vulkan/images_test.cpp)
target_sources(kiln_vulkan_tests PRIVATE vulkan/bounds_test.cpp vulkan/portability_test.cpp)
target_sources(kiln_vulkan_tests PRIVATE vulkan/prores_bounds_test.cpp vulkan/prores_test.cpp)
target_link_libraries(kiln_vulkan_tests PRIVATE framekiln Vulkan::Vulkan)

# These replace operator new, so they have a program of their own.
kiln_add_tests(kiln_allocation_tests api/allocation_test.cpp api/out_of_memory_test.cpp support/allocations.cpp)
target_link_libraries(kiln_allocation_tests PRIVATE kiln_objects)
target_link_options(kiln_allocation_tests PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/support/allocations.map)

add_executable(kiln_c_header_test api/c_header_test.c)
set_target_properties(kiln_c_header_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_compile_options(kiln_c_header_test PRIVATE -pedantic-errors)
target_link_libraries(kiln_c_header_test PRIVATE framekiln)
add_test(NAME CHeaders COMMAND kiln_c_header_test)
add_test(NAME ExportedSymbols COMMAND sh -c
  "${CMAKE_NM} --dynamic --defined-only -j \"$0\" | LC_ALL=C sort | diff \"$1\" -"
  $<TARGET_FILE:framekiln> ${CMAKE_CURRENT_SOURCE_DIR}/api/exported_symbols.txt)

if(KILN_BUILD_TOOL AND KILN_BUILD_BENCH)
  find_package(nlohmann_json REQUIRED)
  kiln_add_tests(kiln_tool_tests
    tool/batch_test.cpp
    tool/changes_test.cpp
    tool/checking_test.cpp
    tool/copy_test.cpp
    tool/files_test.cpp
    tool/filter_test.cpp
    tool/footage_test.cpp
    tool/images_test.cpp
    tool/labels_test.cpp
    tool/limits_test.cpp
    tool/live_test.cpp
    tool/odd_input_test.cpp
    tool/prores_decode_test.cpp
    tool/prores_encode_test.cpp
    tool/pyrowave_test.cpp
    tool/quicktime_test.cpp
    tool/range_test.cpp
    tool/raw_input_test.cpp
    tool/repair_test.cpp
    tool/scaling_test.cpp
    tool/shell.cpp
    tool/sound_and_time_test.cpp
    tool/streaming_test.cpp
  )
  target_link_libraries(kiln_tool_tests PRIVATE framekiln nlohmann_json::nlohmann_json)
  add_dependencies(kiln_tool_tests framekiln_tool framekiln-bench
    decode_file encode_file play_movie record_movie udp_client udp_host vulkan_client)
endif()
if(TARGET kiln_tool_tests AND KILN_BUILD_GSTREAMER AND KILN_INSTALL)
  target_sources(kiln_tool_tests PRIVATE tool/gstreamer_test.cpp tool/package_test.cpp)
  add_dependencies(kiln_tool_tests framekiln_help framekiln_static gstframekiln)
endif()
