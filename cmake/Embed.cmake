# Run as a script: writes OUTPUT, the rows of a table with the text of each of FILES by its path
# below its layer's folder.
set(rows "")
foreach(path IN LISTS FILES)
  file(READ "${path}" text)
  string(REGEX MATCH "(isa|kernels|resources)/[^/]+$" name "${path}")
  string(APPEND rows "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${rows}")
