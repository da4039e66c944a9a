find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
set(KILN_UPSTREAM_INCLUDE_DIR "" CACHE PATH "The folder of upstream's pyrowave.h, to benchmark beside it")

add_executable(framekiln-bench gpu.cpp images.cpp in_flight.cpp main.cpp programs.cpp race.cpp source.cpp upstream.cpp)
target_include_directories(framekiln-bench SYSTEM PRIVATE ${KILN_VULKAN_INCLUDE_DIR} ${KILN_UPSTREAM_INCLUDE_DIR})
target_link_libraries(framekiln-bench PRIVATE framekiln CLI11::CLI11 fmt::fmt-header-only ${CMAKE_DL_LIBS})

if(KILN_BUILD_TOOL)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(RIVAL REQUIRED IMPORTED_TARGET libavformat libavcodec libavutil)
  add_executable(framekiln-movie-bench movie.cpp)
  target_link_libraries(framekiln-movie-bench PRIVATE framekiln PkgConfig::RIVAL fmt::fmt-header-only)
endif()
