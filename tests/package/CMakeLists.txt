# A project that uses Framekiln, either installed or fetched from KILN_REPOSITORY.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

if(KILN_REPOSITORY)
  include(FetchContent)
  set(KILN_WITH_VULKAN OFF)
  FetchContent_Declare(framekiln GIT_REPOSITORY ${KILN_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(framekiln)
  enable_language(CXX)
else()
  find_package(framekiln 0.1 REQUIRED COMPONENTS static)
endif()

foreach(library IN ITEMS framekiln framekiln_static)
  add_executable(with_${library} ../../examples/decode_file.c)
  target_link_libraries(with_${library} PRIVATE framekiln::${library})
endforeach()
