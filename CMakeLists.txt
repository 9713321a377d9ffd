cmake_minimum_required(VERSION 3.21)
project(opwright VERSION 0.1.0 LANGUAGES CXX)

option(OPWRIGHT_BUILD_TESTS "Build the C++ tests" OFF)
option(OPWRIGHT_PYTHON "Build the Python module, which needs nanobind" OFF)
option(OPWRIGHT_WERROR "Treat warnings as errors" OFF)
set(OPWRIGHT_SANITIZERS "" CACHE STRING "For -fsanitize, such as address,undefined")

# Rises only when the C boundary breaks.
set(OPWRIGHT_ABI_VERSION 0)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Settings.cmake)

add_subdirectory(src)
add_subdirectory(compat)
if(OPWRIGHT_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/Install.cmake)

if(OPWRIGHT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
