find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
# A library that calls ACL then finds it, wherever that library was built.
target_link_libraries(_core PRIVATE opwright opwright_acl)
target_link_options(_core PRIVATE LINKER:--no-as-needed)
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
install(TARGETS _core LIBRARY DESTINATION .)

# With this folder on PYTHONPATH, the build tree is the package as the wheel has it.
set(package "${CMAKE_CURRENT_BINARY_DIR}/opwright")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/opwright" opwright/*.py)
foreach(module ${modules} aot fx torch)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/opwright/${module}" "${package}/${module}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_BINARY_DIR}/bin" "${package}/bin" SYMBOLIC)
