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
