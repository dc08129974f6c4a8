# Cross-compiles for 64-bit Arm, with what `scripts/setup.sh FOLDER arm` has put in $LOCKON_TOOLS.

set(LOCKON_TOOLS $ENV{LOCKON_TOOLS} CACHE PATH "The folder that scripts/setup.sh filled")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LOCKON_TOOLS)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_SYSROOT ${LOCKON_TOOLS}/arm-root)
set(CMAKE_CXX_COMPILER ${LOCKON_TOOLS}/arm-gcc/bin/aarch64-conda-linux-gnu-g++)

# This compiler does not know Debian's folder for each architecture.
set(libraries ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu)
set(CMAKE_CXX_FLAGS_INIT "-idirafter ${CMAKE_SYSROOT}/usr/include/aarch64-linux-gnu -B${libraries}")
set(CMAKE_EXE_LINKER_FLAGS_INIT
  "-Wl,-rpath-link,${libraries}:${CMAKE_SYSROOT}/lib/aarch64-linux-gnu")

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu cortex-a72 -L ${CMAKE_SYSROOT})
set(Python_EXECUTABLE ${CMAKE_SYSROOT}/usr/bin/python3 CACHE FILEPATH "It runs under qemu")
