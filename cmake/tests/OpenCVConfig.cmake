# Debian ships OpenCV's own file of this name only with all its modules, and the tests need two.
add_library(opencv_video INTERFACE IMPORTED)
target_include_directories(opencv_video INTERFACE /usr/include/opencv4)
target_link_libraries(opencv_video INTERFACE -lopencv_video -lopencv_core)
