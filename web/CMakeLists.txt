# The npm package's WebAssembly module.
add_executable(framekiln $<TARGET_OBJECTS:kiln_objects>)
set_target_properties(framekiln PROPERTIES
  LINKER_LANGUAGE CXX
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/package/generated
)
# One module serves every page. Shared memory can always be made, though only a cross-origin isolated
# page may hand it to workers, and views of it stay valid when it grows.
target_link_options(framekiln PRIVATE
  -msimd128 -pthread -fwasm-exceptions --no-entry -Wno-pthreads-mem-growth
  -sALLOW_MEMORY_GROWTH
  -sDEFAULT_PTHREAD_STACK_SIZE=256KB
  -sDYNAMIC_EXECUTION=0
  -sENVIRONMENT=web,worker,node
  -sEXPORT_ES6
  -sEXPORTED_FUNCTIONS=_malloc,_free
  -sEXPORTED_RUNTIME_METHODS=PThread,UTF8ToString
  -sFILESYSTEM=0
  -sIMPORTED_MEMORY
  -sINCOMING_MODULE_JS_API=locateFile,wasmMemory
  -sINITIAL_MEMORY=4MB
  -sMAXIMUM_MEMORY=2GB
  -sSTACK_SIZE=256KB
)
