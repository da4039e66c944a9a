# The programs that build the WebAssembly module and the page. `./dev web` installs them.
channels:
  - conda-forge
dependencies:
  - emscripten=4.0.9
  - libhwy=1.4
  - nodejs=24
