# For systems other than Debian and Ubuntu: create and activate this environment, then use ./dev.
name: opwright
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  # The tests use clang++ too, and it must share the C++ library of the compiler above.
  - clangxx
  - cmake>=3.21
  - ninja
  - make
  - ccache
  - libhwy>=1.0
  - libboost-devel
  - fmt
  - cli11
  - nlohmann_json
  - protozero
  - xxhash
  - zlib
  - flatbuffers
  - yaml-cpp
  - gtest
  - gmock
  - python>=3.10
  - git
  - patch
