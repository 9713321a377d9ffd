# The toolchain of ./dev cross, which unpacks Debian's arm64 libraries into build/arm64/root.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(OPWRIGHT_GCC aarch64-linux-gnu-gcc)

get_filename_component(arm64_root "${CMAKE_CURRENT_LIST_DIR}/../build/arm64/root" ABSOLUTE)
set(CMAKE_FIND_ROOT_PATH "${arm64_root}" /usr/lib/gcc-cross)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
# Debian's package files assume that the compiler searches this folder.
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES "${arm64_root}/usr/include")

set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu)
