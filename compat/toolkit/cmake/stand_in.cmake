# What the toolkit gives every project that loads one of its modules.
get_filename_component(OPWRIGHT_TOOLKIT_HOME "${CMAKE_CURRENT_LIST_DIR}/.." REALPATH)
get_filename_component(OPWRIGHT_PREFIX "${OPWRIGHT_TOOLKIT_HOME}/opwright" REALPATH)

# Projects link ascendcl and the other libraries by their bare names.
link_directories("${OPWRIGHT_TOOLKIT_HOME}/lib64")

if(NOT TARGET opwright_stand_in)
  add_library(opwright_stand_in INTERFACE IMPORTED GLOBAL)
  set_target_properties(
    opwright_stand_in
    PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${OPWRIGHT_TOOLKIT_HOME}/include"
               INTERFACE_LINK_DIRECTORIES "${OPWRIGHT_TOOLKIT_HOME}/lib64"
               INTERFACE_LINK_LIBRARIES runtime
               INTERFACE_LINK_OPTIONS "SHELL:-Xlinker \"-rpath=${OPWRIGHT_PREFIX}/lib\"")
endif()

# Extensions ask for C++17, which the headers of a recent PyTorch refuse.
function(_opwright_suit_torch directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(folders TARGET ${target} PROPERTY INCLUDE_DIRECTORIES)
    get_property(standard TARGET ${target} PROPERTY CXX_STANDARD)
    foreach(folder IN LISTS folders)
      if(EXISTS "${folder}/ATen/ATen.h" AND NOT standard MATCHES "^2")
        file(STRINGS "${folder}/ATen/ATen.h" refusal REGEX "#error C\\+\\+20")
        if(refusal)
          set_property(TARGET ${target} PROPERTY CXX_STANDARD 20)
        endif()
      endif()
    endforeach()
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _opwright_suit_torch("${child}")
  endforeach()
endfunction()

if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _opwright_suit_torch "${CMAKE_SOURCE_DIR}")
endif()
