# lockon_kernels(<target> <source>...) compiles each source once for every executor: each CPU
# instruction set, and CUDA. See src/exec/target.h. lockon_operator_kernels does so for the
# kernels of operators. See src/exec/launch.h.

set(LOCKON_FLAGS_scalar "")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(LOCKON_CPU_TARGETS scalar sse4 avx2 avx512)
  set(LOCKON_FLAGS_sse4 -march=x86-64-v2)
  set(LOCKON_FLAGS_avx2 -march=x86-64-v3)
  set(LOCKON_FLAGS_avx512 -march=x86-64-v4 -mavx512vbmi -mavx512vnni)
else()
  set(LOCKON_CPU_TARGETS scalar neon)
  set(LOCKON_FLAGS_neon "")
endif()

# The others are compiled exactly as in a build without sanitizers, so ccache can share them.
set(LOCKON_SANITIZE_KERNELS ".*" CACHE STRING
  "The instruction sets whose kernels get the sanitizers, as a regular expression")

function(lockon_kernels target)
  _lockon_compile_kernels(${target} "${LOCKON_CPU_TARGETS}" --use_fast_math ${ARGN})
endfunction()

# Operators keep IEEE arithmetic on a GPU. They have no SSE4 build, and their scalar one is there to
# run a GPU's schedule in tests, so it is built quickly.
function(lockon_operator_kernels target)
  list(REMOVE_ITEM LOCKON_CPU_TARGETS sse4)
  list(APPEND LOCKON_FLAGS_scalar -O1)
  foreach(cpu avx2 avx512 neon)
    # One copy of each loop, which shortens the build.
    list(APPEND LOCKON_FLAGS_${cpu}
      --param=vect-max-peeling-for-alignment=0 --param=vect-epilogues-nomask=0)
  endforeach()
  list(APPEND LOCKON_FLAGS_avx512 -mprefer-vector-width=512)
  _lockon_compile_kernels(${target} "${LOCKON_CPU_TARGETS}" "" ${ARGN})
endfunction()

function(_lockon_compile_kernels target cpus cuda_options)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM stem)
    foreach(cpu IN LISTS cpus)
      set(objects ${stem}_${cpu})
      add_library(${objects} OBJECT ${source})
      set_target_properties(${objects} PROPERTIES UNITY_BUILD OFF)
      target_include_directories(${objects} PRIVATE
        ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
      target_compile_definitions(${objects} PRIVATE LOCKON_TARGET=${cpu})
      target_compile_options(${objects} PRIVATE
        ${LOCKON_FLAGS_${cpu}} -fno-math-errno -fno-trapping-math -ffp-contract=fast)
      if(NOT cpu MATCHES "^(${LOCKON_SANITIZE_KERNELS})$")
        set_target_properties(${objects} PROPERTIES LOCKON_UNSANITIZED ON)
      elseif(LOCKON_SANITIZE)
        target_compile_options(${objects} PRIVATE -O1)
      endif()
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    endforeach()
    if(LOCKON_HAS_CUDA)
      set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${stem}.cu)
      file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${source}\"\n")
      target_sources(${target} PRIVATE ${wrapper})
      set_source_files_properties(${wrapper} TARGET_DIRECTORY ${target} PROPERTIES
        COMPILE_DEFINITIONS LOCKON_TARGET=cuda
        COMPILE_OPTIONS "--expt-relaxed-constexpr;${cuda_options}")
    endif()
  endforeach()
endfunction()
