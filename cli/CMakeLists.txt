find_package(PkgConfig REQUIRED)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat>=59.27 libavcodec libavutil libswresample libswscale)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(framekiln_tool
  av.cpp
  bench.cpp
  clean_aperture.cpp
  clip_encoder.cpp
  coded_input.cpp
  coded_stream.cpp
  compare.cpp
  container.cpp
  demuxer.cpp
  devices.cpp
  differences.cpp
  file.cpp
  foreign_input.cpp
  formats.cpp
  frame_feed.cpp
  gop_skipper.cpp
  help_files.cpp
  image_output.cpp
  info.cpp
  labels.cpp
  linear_light.cpp
  losses.cpp
  lossy_link.cpp
  main.cpp
  muxer.cpp
  output_file.cpp
  picture_output.cpp
  pictures.cpp
  progress.cpp
  prores_reader.cpp
  prores_writer.cpp
  pwv1.cpp
  repacker.cpp
  sequence.cpp
  sound.cpp
  timeline.cpp
  transcode.cpp
  verify.cpp
  video_input.cpp
)
set_target_properties(framekiln_tool PROPERTIES OUTPUT_NAME framekiln)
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
