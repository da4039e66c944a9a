find_package(Vulkan REQUIRED)

foreach(name IN ITEMS decode_file encode_file play_movie record_movie udp_client udp_host vulkan_client)
  add_executable(${name} ${name}.c)
  set_target_properties(${name} PROPERTIES C_STANDARD 99 RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE framekiln::framekiln)
endforeach()
target_link_libraries(vulkan_client PRIVATE Vulkan::Vulkan)
