# Projects and their presets hard-code where the toolkit is. CMake reads this before them.
get_filename_component(_opwright_home "${CMAKE_CURRENT_LIST_DIR}/.." ABSOLUTE)
if(DEFINED ASCEND_CANN_PACKAGE_PATH)
  set(ASCEND_CANN_PACKAGE_PATH "${_opwright_home}" CACHE PATH "opwright's stand-in" FORCE)
endif()
