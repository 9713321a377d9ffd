# find_package(ASC) makes the language ASC available. It may come before project().
get_filename_component(_opwright_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_opwright_here}/../../../cmake/stand_in.cmake")
list(APPEND CMAKE_MODULE_PATH "${_opwright_here}")

# The host sources of such a project expect ACL without asking for it.
include_directories(SYSTEM "${OPWRIGHT_TOOLKIT_HOME}/include")

include("${OPWRIGHT_TOOLKIT_HOME}/cmake/npu_op.cmake")
