# ascendc_library and its relatives: the run modes npu and sim.
get_filename_component(_opwright_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_opwright_here}/../../../cmake/stand_in.cmake")
include(GNUInstallDirs)

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE IMPORTED GLOBAL)
  set_target_properties(host_intf_pub PROPERTIES INTERFACE_LINK_LIBRARIES opwright_stand_in)
endif()
set_property(GLOBAL PROPERTY OPWRIGHT_PROGRAM "${OPWRIGHT_PREFIX}/bin/opwright")

# Compiles the sources, through our driver, into the object library <name>_kernels.
function(_opwright_add_kernels name)
  set(headers "${CMAKE_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${headers}")
  get_property(program GLOBAL PROPERTY OPWRIGHT_PROGRAM)

  add_library(${name}_kernels OBJECT ${ARGN})
  foreach(source IN LISTS ARGN)
    if(source MATCHES "\\.(asc|cce)$")
      set_source_files_properties("${source}" PROPERTIES LANGUAGE CXX)
    endif()
  endforeach()
  set_target_properties(${name}_kernels PROPERTIES CXX_COMPILER_LAUNCHER "${program};cc;--launcher")
  # A kernel keeps its assertions whatever the host's build type.
  target_compile_options(${name}_kernels PRIVATE "--opwright-launch-headers=${headers}" -UNDEBUG)
  if(SOC_VERSION)
    target_compile_options(${name}_kernels PRIVATE "--npu-soc=${SOC_VERSION}")
  endif()

  # Compiling writes the launch headers. A custom target makes every generator wait for them.
  add_custom_target(${name}_headers)
  add_dependencies(${name}_headers ${name}_kernels)
endfunction()

function(_opwright_add_library name type)
  _opwright_add_kernels(${name} ${ARGN})
  add_library(${name} ${type} $<TARGET_OBJECTS:${name}_kernels>)
  add_dependencies(${name} ${name}_headers)
  # Set as properties, so that the project may use either form of target_link_libraries.
  set_target_properties(
    ${name}
    PROPERTIES LINKER_LANGUAGE CXX
               LINK_LIBRARIES opwright_stand_in
               INTERFACE_LINK_LIBRARIES opwright_stand_in
               INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_BINARY_DIR}/include/${name}")
  target_include_directories(${name}_kernels PRIVATE $<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${name}_kernels PRIVATE $<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>)
endfunction()

# ascendc_library(<name> [STATIC | SHARED] <source>...)
function(ascendc_library name)
  set(sources ${ARGN})
  set(type STATIC)
  if(ARGV1 MATCHES "^(STATIC|SHARED)$")
    list(POP_FRONT sources type)
  endif()
  _opwright_add_library(${name} ${type} ${sources})
  foreach(kind LIBRARY ARCHIVE)
    if(NOT CMAKE_${kind}_OUTPUT_DIRECTORY)
      set_target_properties(${name} PROPERTIES ${kind}_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
    endif()
  endforeach()
  install(TARGETS ${name} DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(DIRECTORY "${CMAKE_BINARY_DIR}/include/${name}" DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# ascendc_fatbin_library(<name> <source>...) makes fatbin/<name>/<name>.o for aclrtBinaryLoadFromFile.
function(ascendc_fatbin_library name)
  _opwright_add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX .o LIBRARY_OUTPUT_DIRECTORY
                                                              "${CMAKE_BINARY_DIR}/fatbin/${name}")
  install(TARGETS ${name} DESTINATION fatbin/${name})
endfunction()

# Each of these takes <name> [PRIVATE | PUBLIC] <item>...
function(ascendc_compile_definitions name)
  target_compile_definitions(${name}_kernels PRIVATE ${ARGN})
endfunction()

function(ascendc_compile_options name)
  list(REMOVE_ITEM ARGN PRIVATE PUBLIC -forward-options-to-host-compiler)
  # One string, or CMake would drop the second of two -mllvm.
  string(REPLACE "-mllvm;" "SHELL:-mllvm " ARGN "${ARGN}")
  target_compile_options(${name}_kernels PRIVATE ${ARGN})
endfunction()

function(ascendc_include_directories name)
  target_include_directories(${name}_kernels PRIVATE ${ARGN})
endfunction()
