cmake_minimum_required(VERSION 3.22)

file(STRINGS include/framekiln/framekiln.h version_lines REGEX "^#define KILN_VERSION_[A-Z]+ [0-9]+$")
list(TRANSFORM version_lines REPLACE ".* " "")
list(JOIN version_lines "." version)
project(framekiln VERSION ${version} LANGUAGES C CXX)

option(KILN_BUILD_TOOL "Build the framekiln tool, which needs FFmpeg's libraries" ${PROJECT_IS_TOP_LEVEL})
option(KILN_BUILD_BENCH "Build the benchmark program" ${PROJECT_IS_TOP_LEVEL})
option(KILN_BUILD_TESTS "Build the tests and the examples" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Designated initialisers leave members zero on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi)
# GCC 12 warns of overlaps inside std::string that cannot happen.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

add_subdirectory(src)
if(KILN_BUILD_TOOL)
  add_subdirectory(cli)
endif()
if(KILN_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(KILN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
