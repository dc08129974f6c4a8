cmake_minimum_required(VERSION 4.4)
project(lockon VERSION 0.1.0 LANGUAGES CXX)

option(LOCKON_CUDA "Build the CUDA back end if nvcc is found" ON)
option(LOCKON_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
set(LOCKON_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(LOCKON_STATIC_RUNTIME "Link libstdc++ statically, so programs run on older systems" ON)

include(cmake/toolchain.cmake)
include(cmake/kernels.cmake)
include(cmake/tests.cmake)

add_library(lockon STATIC)
add_library(lockon::lockon ALIAS lockon)
target_include_directories(lockon PUBLIC include PRIVATE src)
target_compile_features(lockon PUBLIC cxx_std_20)

add_subdirectory(src/core)
add_subdirectory(src/exec)
add_subdirectory(src/track)
