# The driver names what is wrong with the host compiler when it first runs.
set(CMAKE_ASC_COMPILER_WORKS 1 CACHE INTERNAL "")
