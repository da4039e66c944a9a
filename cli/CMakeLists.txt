find_package(PkgConfig REQUIRED)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET
  libavformat>=59.27 libavcodec libavfilter libavutil libswresample libswscale)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(framekiln_tool ${sources})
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
