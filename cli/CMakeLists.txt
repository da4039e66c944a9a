find_package(PkgConfig REQUIRED)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat>=59 libavcodec libavutil libswscale)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(framekiln_tool
  av.cpp
  bench.cpp
  clip_encoder.cpp
  coded_input.cpp
  coded_stream.cpp
  compare.cpp
  demuxer.cpp
  differences.cpp
  file.cpp
  foreign_input.cpp
  formats.cpp
  image_output.cpp
  info.cpp
  lossy_link.cpp
  main.cpp
  muxer.cpp
  output_file.cpp
  picture_output.cpp
  prores_reader.cpp
  prores_writer.cpp
  pwv1.cpp
  repacker.cpp
  transcode.cpp
  verify.cpp
  video_input.cpp
)
set_target_properties(framekiln_tool PROPERTIES OUTPUT_NAME framekiln)
target_compile_definitions(framekiln_tool PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(framekiln_tool PRIVATE
  framekiln PkgConfig::FFMPEG CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
