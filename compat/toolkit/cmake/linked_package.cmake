# Defines @name@::shared and @name@::static, each with the operators and their aclnn functions.
get_filename_component(_folder "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET @name@::shared)
  add_library(@name@::shared SHARED IMPORTED)
  add_library(@name@::static STATIC IMPORTED)
  set_target_properties(@name@::shared PROPERTIES IMPORTED_LOCATION "${_folder}/lib/libcust_opapi.so"
                                                  IMPORTED_NO_SONAME TRUE)
  set_target_properties(@name@::static PROPERTIES IMPORTED_LOCATION "${_folder}/lib/lib@name@.a"
                                                  INTERFACE_LINK_LIBRARIES "nnopbase;stdc++")
  set_target_properties(@name@::shared @name@::static PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_folder}/include")
endif()
