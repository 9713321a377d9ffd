get_filename_component(_opwright_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_opwright_compiler "${_opwright_here}/../../../bin/bisheng" ABSOLUTE)
set(CMAKE_ASC_COMPILER "${_opwright_compiler}" CACHE FILEPATH "Ascend C compiler" FORCE)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
find_program(CMAKE_AR ar)

# CMake reads this file back on every run. The preference has our driver link any target that holds
# ASC objects, since it adds the runtime.
file(
  WRITE "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake"
  "set(CMAKE_ASC_COMPILER_LOADED 1)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
set(CMAKE_ASC_OUTPUT_EXTENSION .o)
set(CMAKE_ASC_LINKER_PREFERENCE 40)
set(CMAKE_ASC_LINKER_PREFERENCE_PROPAGATES 1)
")
