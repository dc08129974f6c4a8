# A project of its own that uses lockon: installed, or with -DLOCKON_SOURCE=FOLDER from its source.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(LOCKON_SOURCE)
  include(FetchContent)
  FetchContent_Declare(lockon SOURCE_DIR ${LOCKON_SOURCE} EXCLUDE_FROM_ALL)
  FetchContent_MakeAvailable(lockon)
else()
  find_package(lockon 0.1 REQUIRED COMPONENTS io)
endif()

add_executable(frames frames.cpp)
target_link_libraries(frames PRIVATE lockon::lockon)

add_executable(video video.cpp)
target_link_libraries(video PRIVATE lockon::io)

find_package(OpenCV QUIET COMPONENTS core video)
if(OpenCV_FOUND)
  add_executable(with_opencv with_opencv.cpp)
  target_link_libraries(with_opencv PRIVATE lockon::lockon opencv_video)
endif()
