find_package(PkgConfig REQUIRED)
pkg_check_modules(GSTREAMER REQUIRED IMPORTED_TARGET gstreamer-video-1.0>=1.20)

add_library(gstframekiln MODULE caps.cpp decoder.cpp encoder.cpp plugin.cpp properties.cpp)
target_link_libraries(gstframekiln PRIVATE framekiln PkgConfig::GSTREAMER)
target_compile_definitions(gstframekiln PRIVATE PACKAGE="framekiln" VERSION="${PROJECT_VERSION}")
set_target_properties(gstframekiln PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
)
