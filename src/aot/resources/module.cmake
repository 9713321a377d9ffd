# Written by opwright for the target @target@.
#
#   add_subdirectory(path/to/this/folder)
#   target_link_libraries(firmware PRIVATE @prefix@::model)
#
# Built alone, it also gives the self-test to ctest.
cmake_minimum_required(VERSION 3.16)
project(@prefix@_model LANGUAGES C)

add_library(@prefix@_model STATIC@sources@)
add_library(@prefix@::model ALIAS @prefix@_model)
target_include_directories(@prefix@_model PUBLIC include)
target_compile_features(@prefix@_model PRIVATE c_std_99)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
  # A fused multiply-add rounds once, which can change what a float is quantised to.
  target_compile_options(@prefix@_model PRIVATE -ffp-contract=off -ffunction-sections -fdata-sections)
  target_link_libraries(@prefix@_model PUBLIC m)
endif()

add_library(@prefix@_self_test STATIC EXCLUDE_FROM_ALL test/@prefix@_self_test.c)
add_library(@prefix@::self_test ALIAS @prefix@_self_test)
target_include_directories(@prefix@_self_test PUBLIC test)
target_link_libraries(@prefix@_self_test PUBLIC @prefix@_model)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
  endif()
  if(NOT CMAKE_CROSSCOMPILING)
    enable_testing()
    add_executable(@prefix@_self_test_main test/main.c)
    target_link_libraries(@prefix@_self_test_main PRIVATE @prefix@_self_test)
    add_test(NAME @prefix@_self_test COMMAND @prefix@_self_test_main)
  endif()
endif()
