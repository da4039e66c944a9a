find_package(PkgConfig REQUIRED)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat>=59.27 libavcodec libavutil libswresample libswscale)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(framekiln_tool
  commands/arguments.cpp
  commands/bench.cpp
  commands/compare.cpp
  commands/devices.cpp
  commands/differences.cpp
  commands/help_files.cpp
  commands/info.cpp
  commands/losses.cpp
  commands/transcode.cpp
  commands/verify.cpp
  ffmpeg/av.cpp
  ffmpeg/container.cpp
  ffmpeg/demuxer.cpp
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
  input/coded_input.cpp
  input/container_reader.cpp
  input/foreign_input.cpp
  input/frame_feed.cpp
  input/heif.cpp
  input/image_labels.cpp
  input/input_file.cpp
  input/linear_light.cpp
  input/lossy_link.cpp
  input/matroska_header.cpp
  input/movie_file.cpp
  input/movie_reader.cpp
  input/movie_sound.cpp
  input/opening.cpp
  input/stated_length.cpp
  input/timecodes.cpp
  input/timeline.cpp
  input/video_input.cpp
  output/clip_encoder.cpp
  output/container_writer.cpp
  output/image_output.cpp
  output/movie_writer.cpp
  output/output_file.cpp
  output/picture_output.cpp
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

# The tool writes its own manual page and completions.
if(NOT CMAKE_CROSSCOMPILING)
  foreach(kind IN ITEMS man bash zsh fish)
    add_custom_command(OUTPUT help.${kind} COMMAND framekiln_tool help-file ${kind} > help.${kind} DEPENDS framekiln_tool)
  endforeach()
  add_custom_target(framekiln_help ALL DEPENDS help.man help.bash help.zsh help.fish)
endif()
