# The layers, linked statically so that their insides can be reached.
file(GLOB layer_tests CONFIGURE_DEPENDS isa/*.cpp base/*.cpp simd/*.cpp device/*.cpp aicore/*.cpp check/*.cpp
     aot/*.cpp litert/*.cpp formats/*.cpp passes/*.cpp toolchain/*.cpp)
add_executable(layer_tests ${layer_tests})
target_link_libraries(layer_tests PRIVATE opwright_engine opwright_check opwright_aot)

# Ascend C and ACL, through the shared libraries, as users reach them.
file(GLOB compat_tests CONFIGURE_DEPENDS compat/*.cpp)
add_executable(compat_tests ${compat_tests})
target_link_libraries(compat_tests PRIVATE opwright_acl)

# Graphs, through the public C++ interface.
file(GLOB engine_tests CONFIGURE_DEPENDS engine/*.cpp)
add_executable(engine_tests ${engine_tests})
target_link_libraries(engine_tests PRIVATE opwright)

set_source_files_properties(
  formats/fuzz_test.cpp engine/model_test.cpp
  PROPERTIES COMPILE_DEFINITIONS OPWRIGHT_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/formats/fixtures")

foreach(tests layer_tests compat_tests engine_tests)
  target_link_libraries(${tests} PRIVATE GTest::gmock GTest::gtest_main)
  target_include_directories(${tests} PRIVATE .)
  target_compile_options(${tests} PRIVATE -fno-strict-aliasing)
  if(NOT unoptimised)
    target_compile_options(${tests} PRIVATE -O1)
  endif()
  set_target_properties(${tests} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME ${tests} COMMAND ${tests} --gtest_brief=1)
endforeach()

# A process has one number of threads.
foreach(threads 1 5)
  add_test(NAME compat_tests_on_${threads}_threads COMMAND compat_tests --gtest_brief=1)
  set_tests_properties(compat_tests_on_${threads}_threads PROPERTIES ENVIRONMENT OPWRIGHT_THREADS=${threads})
endforeach()

set_tests_properties(engine_tests PROPERTIES ENVIRONMENT OPWRIGHT_THREADS=4)

get_property(all_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 300)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set_tests_properties(${all_tests} PROPERTIES TIMEOUT 3000)
endif()
set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT OPWRIGHT_WATCHDOG_SECONDS=1 ASCEND_GLOBAL_LOG_LEVEL=4
             OPWRIGHT_VERIFY_PLANS=1)
