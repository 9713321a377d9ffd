# Defines opwright::opwright, the core library, and opwright_add_kernels.
include("${CMAKE_CURRENT_LIST_DIR}/opwrightTargets.cmake")
get_filename_component(_opwright_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY OPWRIGHT_PACKAGE_PREFIX "${_opwright_prefix}")

# opwright_add_kernels(<target> <source>...) compiles Ascend C sources into an existing target, with
# its definitions and include folders, and gives its other sources ACL.
function(opwright_add_kernels target)
  get_property(prefix GLOBAL PROPERTY OPWRIGHT_PACKAGE_PREFIX)
  if(NOT TARGET ${target}_kernels)
    add_library(${target}_kernels OBJECT)
    set_target_properties(${target}_kernels PROPERTIES CXX_COMPILER_LAUNCHER "${prefix}/bin/opwright;cc;--launcher")
    target_include_directories(${target}_kernels PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${target}_kernels PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_kernels>)
    target_include_directories(${target} SYSTEM PRIVATE "${prefix}/share/opwright/compat/include")
    set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
    target_link_libraries(${target} PRIVATE opwright::acl opwright::opwright)
  endif()
  target_sources(${target}_kernels PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
endfunction()
