# The layout is fixed, because the command finds its files from its own place.
install(TARGETS opwright_cli RUNTIME DESTINATION bin)
install(TARGETS opwright EXPORT opwright LIBRARY DESTINATION lib NAMELINK_SKIP)
install(TARGETS opwright_acl EXPORT opwright LIBRARY DESTINATION lib NAMELINK_SKIP)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY compat/include compat/python compat/templates compat/toolkit
        DESTINATION share/opwright/compat PATTERN __pycache__ EXCLUDE)
install(DIRECTORY torch DESTINATION share/opwright)
install(FILES compat/unsupported.txt DESTINATION share/opwright/compat)

include(CMakePackageConfigHelpers)
set(package "${PROJECT_BINARY_DIR}/lib/cmake/opwright")
configure_file(cmake/opwrightConfig.cmake "${package}/opwrightConfig.cmake" COPYONLY)
write_basic_package_version_file("${package}/opwrightConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
export(EXPORT opwright NAMESPACE opwright:: FILE "${package}/opwrightTargets.cmake")
install(FILES "${package}/opwrightConfig.cmake" "${package}/opwrightConfigVersion.cmake"
        DESTINATION lib/cmake/opwright)
install(EXPORT opwright NAMESPACE opwright:: FILE opwrightTargets.cmake DESTINATION lib/cmake/opwright)
