add_library(lockon_testing STATIC scene.cpp)
target_compile_options(lockon_testing PRIVATE -O2)  # Scenes are slow to draw.
target_include_directories(lockon_testing PUBLIC ..)
target_link_libraries(lockon_testing PUBLIC lockon)
target_link_libraries(lockon_tests PRIVATE lockon_testing)
lockon_tests(allocations.cpp)
