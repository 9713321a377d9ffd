# Finds every dependency before failing, so that one message names all that are missing.
set(missing "")
macro(opwright_require package debian_name)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    list(APPEND missing "${package} (${debian_name})")
  endif()
endmacro()

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
opwright_require(hwy libhwy-dev 1.0 CONFIG)
opwright_require(Boost libboost-context-dev CONFIG COMPONENTS context)
opwright_require(fmt libfmt-dev CONFIG)
opwright_require(CLI11 libcli11-dev CONFIG)
opwright_require(nlohmann_json nlohmann-json3-dev CONFIG)
opwright_require(ZLIB zlib1g-dev)
opwright_require(yaml-cpp libyaml-cpp-dev CONFIG)
macro(opwright_require_header name header debian_name)
  find_path(${name}_INCLUDE_DIR ${header})
  if(NOT ${name}_INCLUDE_DIR)
    list(APPEND missing "${name} (${debian_name})")
  endif()
endmacro()
opwright_require_header(protozero protozero/pbf_reader.hpp libprotozero-dev)
opwright_require_header(xxhash xxhash.h libxxhash-dev)
opwright_require_header(flatbuffers flatbuffers/flatbuffers.h libflatbuffers-dev)
if(OPWRIGHT_BUILD_TESTS)
  opwright_require(GTest "libgtest-dev, libgmock-dev" CONFIG)
endif()

if(missing)
  list(JOIN missing "\n  " missing)
  message(FATAL_ERROR "These libraries are missing:\n  ${missing}\n"
                      "On Debian or Ubuntu, ./dev deps installs them. Elsewhere, environment.yml does.")
endif()

add_library(opwright_codecs INTERFACE)
target_link_libraries(opwright_codecs INTERFACE ZLIB::ZLIB)
target_include_directories(opwright_codecs SYSTEM INTERFACE "${protozero_INCLUDE_DIR}" "${xxhash_INCLUDE_DIR}"
                                                            "${flatbuffers_INCLUDE_DIR}")

# Optional: it gives faults their source lines. Debian keeps it in GCC's own folder.
find_program(OPWRIGHT_GCC gcc)
if(OPWRIGHT_GCC)
  execute_process(COMMAND "${OPWRIGHT_GCC}" -print-file-name= OUTPUT_VARIABLE gcc_directory
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_library(OPWRIGHT_BACKTRACE_LIBRARY libbacktrace.a HINTS "${gcc_directory}")
find_file(OPWRIGHT_BACKTRACE_HEADER backtrace.h HINTS "${gcc_directory}/include")
add_library(opwright_backtrace INTERFACE)
if(OPWRIGHT_BACKTRACE_LIBRARY AND OPWRIGHT_BACKTRACE_HEADER)
  # A copy, since the other headers in that folder suit only GCC.
  configure_file("${OPWRIGHT_BACKTRACE_HEADER}" backtrace/backtrace.h COPYONLY)
  target_include_directories(opwright_backtrace SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/backtrace")
  # A copy of this too, which call_stack.cpp can show one module at a time.
  set(backtrace_archive "${PROJECT_BINARY_DIR}/backtrace/libbacktrace.a")
  execute_process(
    COMMAND "${CMAKE_OBJCOPY}" --redefine-sym dl_iterate_phdr=ow_iterate_shown_module
            "${OPWRIGHT_BACKTRACE_LIBRARY}" "${backtrace_archive}" COMMAND_ERROR_IS_FATAL ANY)
  target_link_libraries(opwright_backtrace INTERFACE "${backtrace_archive}")
  target_compile_definitions(opwright_backtrace INTERFACE OPWRIGHT_HAS_LIBBACKTRACE)
else()
  message(STATUS "libbacktrace was not found, so kernel faults will not name source lines")
endif()
