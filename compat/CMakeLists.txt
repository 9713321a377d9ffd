# It has a name of its own, so that installing it never shadows a real toolkit.
file(GLOB sources CONFIGURE_DEPENDS acl/*.cpp)
add_library(opwright_acl SHARED ${sources})
target_include_directories(opwright_acl PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:share/opwright/compat/include>)
target_link_libraries(opwright_acl PUBLIC opwright)
target_link_options(opwright_acl PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(opwright_acl PROPERTIES SOVERSION ${OPWRIGHT_ABI_VERSION} EXPORT_NAME acl)
