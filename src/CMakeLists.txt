# Tests link these objects to reach the kernels, which the library does not export.
add_library(kiln_objects OBJECT
  api/codecs.cpp
  api/context.cpp
  api/guard.cpp
  api/packets.cpp
  api/pictures.cpp
  api/prores.cpp
  api/pyrowave.cpp
  base/cpu.cpp
  base/origin.cpp
  base/simd.cpp
  base/thread_pool.cpp
  codec/rate_control.cpp
  gpu/arguments.cpp
  gpu/converter.cpp
  gpu/scaler.cpp
  picture/color.cpp
  picture/picture_copier.cpp
  picture/picture_load.cpp
  picture/picture_rows.cpp
  picture/picture_view.cpp
  picture/pixel_format.cpp
  picture/plane_scaler.cpp
  picture/premultiplied.cpp
  picture/row_converter.cpp
  picture/row_filters.cpp
  picture/row_pack.cpp
  picture/row_unpack.cpp
  picture/scale_kernels.cpp
  picture/scale_taps.cpp
  picture/scaler.cpp
  picture/scaling.cpp
  prores/codec.cpp
  prores/cpu/concealment.cpp
  prores/cpu/dct.cpp
  prores/cpu/decoder.cpp
  prores/cpu/encoder.cpp
  prores/cpu/level_reader.cpp
  prores/cpu/level_writer.cpp
  prores/cpu/row_decoder.cpp
  prores/cpu/row_transformer.cpp
  prores/cpu/sample_rows.cpp
  prores/cpu/scaled_rows.cpp
  prores/cpu/symbol_table.cpp
  prores/cpu/trellis.cpp
  prores/dct_plan.cpp
  prores/decode_job.cpp
  prores/gpu/decode_plan.cpp
  prores/gpu/planner.cpp
  prores/ladder.cpp
  prores/settings.cpp
  prores/stream_labels.cpp
  prores/syntax/alpha.cpp
  prores/syntax/frame_index.cpp
  prores/syntax/headers.cpp
  prores/syntax/tables.cpp
  prores/syntax/verifier.cpp
  pyrowave/codec.cpp
  pyrowave/cpu/analysis.cpp
  pyrowave/cpu/band_reader.cpp
  pyrowave/cpu/block_coder.cpp
  pyrowave/cpu/coefficients.cpp
  pyrowave/cpu/decoder.cpp
  pyrowave/cpu/encoder.cpp
  pyrowave/cpu/lifting.cpp
  pyrowave/cpu/picture_transform.cpp
  pyrowave/cpu/synthesis.cpp
  pyrowave/cpu/weighted_error.cpp
  pyrowave/gpu/decode_plan.cpp
  pyrowave/gpu/geometry.cpp
  pyrowave/gpu/planner.cpp
  pyrowave/ladder.cpp
  pyrowave/output_plan.cpp
  pyrowave/packets/assembler.cpp
  pyrowave/packets/block_comparer.cpp
  pyrowave/packets/concealer.cpp
  pyrowave/packets/frame_window.cpp
  pyrowave/packets/framing.cpp
  pyrowave/packets/galois.cpp
  pyrowave/packets/omissions.cpp
  pyrowave/packets/packer.cpp
  pyrowave/packets/packet_check.cpp
  pyrowave/packets/packetiser.cpp
  pyrowave/packets/parity.cpp
  pyrowave/packets/partial_frame.cpp
  pyrowave/packets/recovery.cpp
  pyrowave/syntax/frame_index.cpp
  pyrowave/syntax/headers.cpp
  pyrowave/syntax/layout.cpp
  pyrowave/syntax/units.cpp
  pyrowave/syntax/verifier.cpp
  webgpu/script.cpp
)

if(KILN_WITH_VULKAN)
  find_path(KILN_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include REQUIRED)
  target_include_directories(kiln_objects SYSTEM PUBLIC ${KILN_VULKAN_INCLUDE_DIR})
  target_sources(kiln_objects PRIVATE
    api/gpu.cpp
    api/vulkan.cpp
    prores/gpu/decoder.cpp
    prores/gpu/encode_plan.cpp
    prores/gpu/encoder.cpp
    pyrowave/gpu/decoder.cpp
    pyrowave/gpu/encoder.cpp
    vulkan/buffer.cpp
    vulkan/commands.cpp
    vulkan/device.cpp
    vulkan/device_frame.cpp
    vulkan/device_picture.cpp
    vulkan/extensions.cpp
    vulkan/functions.cpp
    vulkan/handles.cpp
    vulkan/host_memory.cpp
    vulkan/images.cpp
    vulkan/imported_image.cpp
    vulkan/imported_semaphore.cpp
    vulkan/instance.cpp
    vulkan/pipelines.cpp
    vulkan/shaders.cpp
  )
  include(${PROJECT_SOURCE_DIR}/cmake/Shaders.cmake)
  kiln_add_shaders(kiln_objects
    prores/gpu/shaders/measure.comp
    prores/gpu/shaders/pack.comp
    prores/gpu/shaders/steer.comp
    pyrowave/gpu/shaders/index.comp
    pyrowave/gpu/shaders/measure.comp
    pyrowave/gpu/shaders/pack.comp
    pyrowave/gpu/shaders/place.comp
    WITH_VIEWS
    gpu/shaders/convert.comp
    gpu/shaders/scale.comp
    prores/gpu/shaders/alpha.comp
    prores/gpu/shaders/colors.comp
    prores/gpu/shaders/conceal.comp
    prores/gpu/shaders/transform.comp
    pyrowave/gpu/shaders/analysis.comp
    pyrowave/gpu/shaders/gather.comp
    pyrowave/gpu/shaders/synthesis.comp
  )
else()
  target_sources(kiln_objects PRIVATE api/no_gpu.cpp)
endif()

add_subdirectory(movie)

target_include_directories(kiln_objects PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
# Encoders give the same bytes on every CPU, so the compiler must not fuse arithmetic.
target_compile_options(kiln_objects PRIVATE -ffp-contract=off)
# This lets the compiler drop additions of zero, and changes no rounded result.
set_source_files_properties(prores/cpu/dct.cpp PROPERTIES COMPILE_OPTIONS -fno-signed-zeros)
# A project that includes this one and names no build type still wants a fast codec.
target_compile_options(kiln_objects PRIVATE $<$<CONFIG:>:-O3>)
set_target_properties(kiln_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
)

if(KILN_HIGHWAY_INCLUDE_DIR)
  # With one instruction set, that of the compiler's flags, Highway's headers are enough.
  target_compile_definitions(kiln_objects PUBLIC HWY_COMPILE_ONLY_STATIC)
  target_compile_options(kiln_objects PUBLIC -idirafter${KILN_HIGHWAY_INCLUDE_DIR})
else()
  find_package(hwy 1.0.3 REQUIRED)
  set(dependencies hwy::hwy)
endif()

# Kernels need vectors of a fixed size, of at least 128 bits, and gain nothing on the others.
set(unused_targets HWY_SSSE3 HWY_SVE HWY_SVE2 HWY_SVE_256 HWY_SVE2_128 HWY_RVV)
if(hwy_VERSION VERSION_GREATER_EQUAL 1.3)
  list(APPEND unused_targets HWY_AVX3_ZEN4 HWY_AVX3_SPR HWY_AVX10_2 HWY_NEON_BF16)
endif()
list(JOIN unused_targets | unused_targets)
target_compile_definitions(kiln_objects PUBLIC
  HWY_WANT_AVX3_DL HWY_BROKEN_EMU128=0 "HWY_DISABLED_TARGETS=(${unused_targets})")

if(WIN32)
  target_compile_definitions(kiln_objects PRIVATE KILN_BUILDING_DLL)
endif()
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC does not align Windows's stack for vectors over 128 bits.
  target_compile_options(kiln_objects PRIVATE -Wa,-muse-unaligned-vector-move)
endif()
if(EMSCRIPTEN)
  # The module is linked in web/.
  target_sources(kiln_objects PRIVATE api/webgpu.cpp)
  target_compile_options(kiln_objects PUBLIC -msimd128 -pthread -fwasm-exceptions)
  return()
endif()

find_package(Threads REQUIRED)
list(APPEND dependencies Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(kiln_objects PUBLIC ${dependencies})

add_library(framekiln SHARED $<TARGET_OBJECTS:kiln_objects>)
add_library(framekiln_static STATIC $<TARGET_OBJECTS:kiln_objects>)
foreach(library IN ITEMS framekiln framekiln_static)
  add_library(framekiln::${library} ALIAS ${library})
  target_link_libraries(${library} PRIVATE ${dependencies})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME framekiln)
endforeach()
set_target_properties(framekiln PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
)
# Hidden visibility alone would still export the standard library's templates.
if(NOT APPLE AND NOT WIN32)
  target_link_options(framekiln PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(framekiln PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
