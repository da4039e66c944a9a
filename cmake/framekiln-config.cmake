# Gives framekiln::framekiln, and with the component `static` also framekiln::framekiln_static.
include(${CMAKE_CURRENT_LIST_DIR}/framekiln-target.cmake)

if("static" IN_LIST framekiln_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  enable_language(CXX)
  find_dependency(hwy)
  find_dependency(Threads)
  include(${CMAKE_CURRENT_LIST_DIR}/framekiln_static-target.cmake)
endif()
