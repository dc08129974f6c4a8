find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)

add_executable(lockon_cli
  commands.cpp eval.cpp info.cpp interrupt.cpp main.cpp progress.cpp track.cpp)
set_target_properties(lockon_cli PROPERTIES OUTPUT_NAME lockon)
target_include_directories(lockon_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(lockon_cli SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_compile_definitions(lockon_cli PRIVATE LOCKON_VERSION="${PROJECT_VERSION}")
target_link_libraries(lockon_cli PRIVATE lockon_io)
# Parsing arguments is most of this program's build time, and none of its run time.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
