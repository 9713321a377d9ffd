set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Without contraction, a routine and its reference round alike on every CPU.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 raises these falsely inside std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(OPWRIGHT_WERROR)
  add_compile_options(-Werror)
endif()
if(OPWRIGHT_SANITIZERS)
  add_compile_options(-fsanitize=${OPWRIGHT_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${OPWRIGHT_SANITIZERS})
endif()
# Builds that exist only to be tested spend more time compiling than running.
if(OPWRIGHT_SANITIZERS OR CMAKE_CXX_FLAGS_RELEASE MATCHES -O0)
  set(unoptimised ON)
endif()

find_program(OPWRIGHT_CCACHE ccache)
if(OPWRIGHT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let every checkout share the cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}"
                                  CCACHE_NOHASHDIR=1 "${OPWRIGHT_CCACHE}")
endif()

# The build tree is laid out as an installation, so that its opwright works in place.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_INSTALL_RPATH "$ORIGIN")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/opwright")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/torch" "${PROJECT_BINARY_DIR}/share/opwright/torch" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/compat" "${PROJECT_BINARY_DIR}/share/opwright/compat" SYMBOLIC)
