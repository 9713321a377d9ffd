# opwright_layer(<folder> <libraries>...) compiles a folder and those in it, which may use only those
# libraries.
function(opwright_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_library(opwright_${folder} STATIC ${sources})
  target_link_libraries(opwright_${folder} PUBLIC ${ARGN})
endfunction()

add_library(opwright_isa INTERFACE)
target_include_directories(opwright_isa INTERFACE . ../include)
target_compile_definitions(opwright_isa INTERFACE OPWRIGHT_VERSION="${PROJECT_VERSION}")

opwright_layer(base opwright_isa fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
opwright_layer(simd opwright_base hwy::hwy)
opwright_layer(device opwright_base)
opwright_layer(aicore opwright_simd opwright_device Boost::context opwright_backtrace rt)
opwright_layer(report opwright_base nlohmann_json::nlohmann_json)
opwright_layer(check opwright_aicore opwright_report)
opwright_layer(ir opwright_base)
opwright_layer(oplib opwright_ir opwright_aicore)
opwright_layer(ops opwright_ir)
opwright_layer(passes opwright_ops)
opwright_layer(formats opwright_ops opwright_codecs)
opwright_layer(onnx opwright_formats opwright_passes)
opwright_layer(litert opwright_formats)
opwright_layer(firmware opwright_formats opwright_passes)
opwright_layer(engine opwright_onnx opwright_litert opwright_firmware opwright_oplib nlohmann_json::nlohmann_json)
opwright_layer(toolchain opwright_report nlohmann_json::nlohmann_json Iconv::Iconv)
opwright_layer(opbuild opwright_toolchain opwright_ir)
opwright_layer(torchify opwright_opbuild)
opwright_layer(aot opwright_engine opwright_opbuild yaml-cpp)

file(GLOB embedded CONFIGURE_DEPENDS isa/* firmware/kernels/* aot/kernels/* aot/resources/*)
add_custom_command(
  OUTPUT embedded_files.inc
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${embedded}" -DOUTPUT=embedded_files.inc -P
          "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS ${embedded} ../cmake/Embed.cmake
  VERBATIM)
target_sources(opwright_aot PRIVATE embedded_files.inc)
set_source_files_properties(aot/embedded.cpp PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")

# Unoptimised, these two would take too long to run.
if(unoptimised)
  target_compile_options(opwright_simd PRIVATE -O1)
  target_compile_options(opwright_aicore PRIVATE -Og)
endif()
# These run once for a model, or on small ones, and build far sooner so.
if(NOT unoptimised)
  target_compile_options(opwright_onnx PRIVATE -Og)
  target_compile_options(opwright_litert PRIVATE -Og)
  target_compile_options(opwright_aot PRIVATE -Og)
  target_compile_options(opwright_firmware PRIVATE -O1)
endif()
# With UBSan each of its files takes minutes.
if(OPWRIGHT_SANITIZERS MATCHES undefined)
  target_compile_options(opwright_simd PRIVATE -fno-sanitize=undefined)
endif()

# One target for each vector width, of fixed length, and a portable one.
target_compile_definitions(
  opwright_simd
  PRIVATE "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # Highway's NEON target asks for AES, of which we use nothing. GCC inlines its functions into
  # implicit constructors only if the whole file has that, and a CPU without it needs the portable one.
  target_compile_options(opwright_simd PRIVATE -march=armv8-a+crypto)
  target_compile_definitions(opwright_simd PRIVATE HWY_COMPILE_ALL_ATTAINABLE)
endif()
target_compile_definitions(
  opwright_toolchain PUBLIC OPWRIGHT_CORE_LIBRARY="libopwright.so.${OPWRIGHT_ABI_VERSION}"
                            OPWRIGHT_ACL_LIBRARY="libopwright_acl.so.${OPWRIGHT_ABI_VERSION}")

file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
add_library(opwright SHARED ${api_sources})
target_link_libraries(opwright PRIVATE opwright_engine opwright_check opwright_aot)
target_include_directories(opwright PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:include>)
# Its threads and signal handlers outlive any dlclose.
target_link_options(opwright PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map"
                    LINKER:-z,nodelete)
set_target_properties(opwright PROPERTIES SOVERSION ${OPWRIGHT_ABI_VERSION})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(opwright_cli ${cli_sources})
target_link_libraries(opwright_cli PRIVATE opwright opwright_formats opwright_torchify CLI11::CLI11)
set_target_properties(opwright_cli PROPERTIES OUTPUT_NAME opwright INSTALL_RPATH "$ORIGIN/../lib")
add_dependencies(opwright_cli opwright_acl)
