find_program(KILN_GLSLC glslc HINTS ENV VULKAN_SDK PATH_SUFFIXES bin REQUIRED)

# Compiles each shader NAME in `directory` to NAME.inc, a list of SPIR-V words for `target` to include.
function(kiln_add_shaders target directory)
  set(output_directory ${CMAKE_CURRENT_BINARY_DIR}/${directory})
  file(MAKE_DIRECTORY ${output_directory})
  foreach(name IN LISTS ARGN)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${directory}/${name})
    set(output ${output_directory}/${name}.inc)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${KILN_GLSLC} --target-env=vulkan1.1 -O -Werror -mfmt=num
              -I ${CMAKE_CURRENT_SOURCE_DIR} -MD -MF ${output}.d -o ${output} ${source}
      DEPENDS ${source}
      DEPFILE ${output}.d
      COMMENT "Compiling shader ${name}"
      VERBATIM
    )
    target_sources(${target} PRIVATE ${output})
  endforeach()
  target_include_directories(${target} PRIVATE ${output_directory})
endfunction()
