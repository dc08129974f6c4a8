find_package(Python 3.11 REQUIRED
  COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)

set(tracking src/annotation.cpp src/arrays.cpp src/dlpack.cpp src/frames.cpp src/module.cpp
  src/tracker.cpp src/video.cpp)
nanobind_add_module(lockon_python STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN lockon
  ${tracking}
  src/image_operators.cpp src/operands.cpp src/operators.cpp src/pixel_operators.cpp
  src/spectrum_operators.cpp
)
set_target_properties(lockon_python PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${tracking} PROPERTIES UNITY_GROUP tracking)
target_sources(lockon_python PRIVATE src/features.cpp src/stereo.cpp)
target_include_directories(lockon_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(lockon_python PRIVATE LOCKON_VERSION="${PROJECT_VERSION}")
target_link_libraries(lockon_python PRIVATE lockon_io)
# The C++ and CUDA runtimes inside must not meet those that OpenCV or PyTorch bring.
target_link_options(lockon_python PRIVATE LINKER:--exclude-libs,ALL)

# This folder of the build is a package too: put it on PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/lockon)
set_target_properties(lockon_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS lockon/*.py lockon/*.pyi lockon/py.typed)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS lockon_python LIBRARY DESTINATION lockon COMPONENT python)
  install(TARGETS lockon_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
