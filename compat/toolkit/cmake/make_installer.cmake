# cmake -DPACKAGE=... -DFOLDER=... -P: writes the installer of a package, a script and then an archive.
get_filename_component(name "${PACKAGE}" NAME)
get_filename_component(parent "${PACKAGE}" DIRECTORY)
set(system linux)
if(EXISTS /etc/os-release)
  file(STRINGS /etc/os-release line REGEX "^ID=")
  string(REGEX REPLACE "ID=|\"" "" system "${line}")
endif()
execute_process(COMMAND uname -m OUTPUT_VARIABLE machine OUTPUT_STRIP_TRAILING_WHITESPACE)

set(installer "${FOLDER}/custom_opp_${system}_${machine}.run")
file(MAKE_DIRECTORY "${FOLDER}" "${PACKAGE}")
execute_process(
  COMMAND sh -ec "{ cat \"$1\"; tar -czf - -C \"$2\" -- \"$3\"; } > \"$4.partial\"; chmod +x \"$4.partial\"; mv \"$4.partial\" \"$4\""
          sh "${CMAKE_CURRENT_LIST_DIR}/../installer.sh" "${parent}" "${name}" "${installer}"
  RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "cannot write ${installer}")
endif()
message(STATUS "Wrote ${installer}")
