find_package(PkgConfig REQUIRED)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET
  libavformat>=59.27 libavcodec libavfilter libavutil libswresample libswscale)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(framekiln_tool
  commands/arguments.cpp
  commands/batch.cpp
  commands/batch_plan.cpp
  commands/batch_report.cpp
  commands/bench.cpp
  commands/compare.cpp
  commands/copy.cpp
  commands/devices.cpp
  commands/differences.cpp
  commands/edit_option_groups.cpp
  commands/frame_copier.cpp
  commands/gpu_pictures.cpp
  commands/help_files.cpp
  commands/info.cpp
  commands/losses.cpp
  commands/option_groups.cpp
  commands/quality_report.cpp
  commands/repair.cpp
  commands/transcode.cpp
  commands/verify.cpp
  edits/edited_input.cpp
  edits/filtered_pictures.cpp
  edits/framing.cpp
  edits/scaled_pictures.cpp
  edits/turn.cpp
  ffmpeg/av.cpp
  ffmpeg/container.cpp
  ffmpeg/demuxer.cpp
  ffmpeg/filter_graph.cpp
  ffmpeg/flac_encoder.cpp
  ffmpeg/gop_skipper.cpp
  ffmpeg/labels.cpp
  ffmpeg/muxer.cpp
  ffmpeg/pictures.cpp
  ffmpeg/pixel_formats.cpp
  ffmpeg/pulldown.cpp
  ffmpeg/repacker.cpp
  ffmpeg/sound_converter.cpp
  ffmpeg/sound_track.cpp
  ffmpeg/speakers.cpp
  ffmpeg/video_decoder.cpp
  input/changes.cpp
  input/clip_differences.cpp
  input/coded_input.cpp
  input/container_reader.cpp
  input/conversion.cpp
  input/copied_stream.cpp
  input/foreign_input.cpp
  input/frame_feed.cpp
  input/heif.cpp
  input/image_labels.cpp
  input/input_file.cpp
  input/joined_reader.cpp
  input/joined_sound.cpp
  input/linear_light.cpp
  input/lossy_link.cpp
  input/matroska_header.cpp
  input/movie_file.cpp
  input/movie_reader.cpp
  input/movie_sound.cpp
  input/opening.cpp
  input/range.cpp
  input/sound_file.cpp
  input/stated_length.cpp
  input/timecodes.cpp
  input/timeline.cpp
  input/video_input.cpp
  output/clip_encoder.cpp
  output/coded_writer.cpp
  output/container_writer.cpp
  output/image_output.cpp
  output/light_decoder.cpp
  output/movie_writer.cpp
  output/output_file.cpp
  output/picture_output.cpp
  output/source_mark.cpp
  support/interrupts.cpp
  support/progress.cpp
  support/sequence.cpp
  support/y4m_header.cpp
  main.cpp
)
set_target_properties(framekiln_tool PROPERTIES OUTPUT_NAME framekiln)
target_include_directories(framekiln_tool PRIVATE .)
target_compile_definitions(framekiln_tool PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(framekiln_tool PRIVATE
  framekiln PkgConfig::FFMPEG CLI11::CLI11 Threads::Threads fmt::fmt nlohmann_json::nlohmann_json)

# The bench command keeps pictures on the GPU in the benchmark program's images.
if(KILN_WITH_VULKAN)
  target_sources(framekiln_tool PRIVATE ../bench/gpu.cpp ../bench/images.cpp)
  target_include_directories(framekiln_tool SYSTEM PRIVATE ${KILN_VULKAN_INCLUDE_DIR})
  target_compile_definitions(framekiln_tool PRIVATE KILN_TOOL_HAS_VULKAN)
endif()

# The tool writes its own manual page and completions.
if(NOT CMAKE_CROSSCOMPILING)
  foreach(kind IN ITEMS man bash zsh fish)
    add_custom_command(OUTPUT help.${kind} COMMAND framekiln_tool help-file ${kind} > help.${kind} DEPENDS framekiln_tool)
  endforeach()
  add_custom_target(framekiln_help ALL DEPENDS help.man help.bash help.zsh help.fish)
endif()
