find_program(KILN_GLSLC glslc HINTS ENV VULKAN_SDK PATH_SUFFIXES bin REQUIRED)

# Compiles each shader NAME in `directory` to NAME.inc, a list of SPIR-V words for `target` to include.
# After DEFINE MACRO, it is compiled with that macro to NAME.MACRO.inc.
function(kiln_add_shaders target directory)
  cmake_parse_arguments(shaders "" DEFINE "" ${ARGN})
  set(output_directory ${CMAKE_CURRENT_BINARY_DIR}/${directory})
  file(MAKE_DIRECTORY ${output_directory})
  list(TRANSFORM shaders_DEFINE PREPEND -D OUTPUT_VARIABLE definition)
  foreach(name IN LISTS shaders_UNPARSED_ARGUMENTS)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${directory}/${name})
    string(JOIN . output ${output_directory}/${name} ${shaders_DEFINE} inc)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${KILN_GLSLC} --target-env=vulkan1.1 -O -Werror -mfmt=num ${definition}
              -I ${CMAKE_CURRENT_SOURCE_DIR} -MD -MF ${output}.d -o ${output} ${source}
      DEPENDS ${source}
      DEPFILE ${output}.d
      COMMENT "Compiling shader ${name} ${definition}"
      VERBATIM
    )
    target_sources(${target} PRIVATE ${output})
  endforeach()
  target_include_directories(${target} PRIVATE ${output_directory})
endfunction()
