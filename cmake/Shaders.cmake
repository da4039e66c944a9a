find_program(KILN_GLSLC glslc HINTS ENV VULKAN_SDK PATH_SUFFIXES bin REQUIRED)

# Compiles a shader to `output`, a list of SPIR-V words for `target` to include.
function(kiln_compile_shader target shader output)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${KILN_GLSLC} --target-env=vulkan1.1 -O -Werror -mfmt=num ${ARGN}
            -I ${CMAKE_CURRENT_SOURCE_DIR} -MD -MF ${output}.d -o ${output} ${CMAKE_CURRENT_SOURCE_DIR}/${shader}
    DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${shader}
    DEPFILE ${output}.d
    COMMENT "Compiling shader ${shader} ${ARGN}"
    VERBATIM
  )
  target_sources(${target} PRIVATE ${output})
endfunction()

# Compiles the shaders, and writes shaders.inc, the table in which src/vulkan finds them by name.
# Those after WITH_VIEWS are compiled a second time, with that macro.
function(kiln_add_shaders target)
  cmake_parse_arguments(shaders "" "" WITH_VIEWS ${ARGN})
  set(directory ${CMAKE_CURRENT_BINARY_DIR}/shaders)
  foreach(shader IN LISTS shaders_UNPARSED_ARGUMENTS shaders_WITH_VIEWS)
    string(REGEX REPLACE "^([a-z]+)/.*/([a-z_]+)\\.comp$" "\\1/\\2" name ${shader})
    foreach(uses_views IN ITEMS false true)
      if(uses_views AND NOT shader IN_LIST shaders_WITH_VIEWS)
        continue()
      endif()
      string(MAKE_C_IDENTIFIER ${name}_${uses_views} array)
      set(definition)
      if(uses_views)
        set(definition -DWITH_VIEWS)
      endif()
      kiln_compile_shader(${target} ${shader} ${directory}/${array}.inc ${definition})
      string(APPEND arrays "constexpr uint32_t ${array}[] = {\n#include \"${array}.inc\"\n};\n")
      string(APPEND rows "    {\"${name}\", ${uses_views}, ${array}},\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${directory}/shaders.inc CONTENT "${arrays}constexpr Shader kShaders[] = {\n${rows}};\n")
  target_include_directories(${target} PRIVATE ${directory})
endfunction()
