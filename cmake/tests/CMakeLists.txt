# Tests of the installed lockon. test_consumers.py builds them.
cmake_minimum_required(VERSION 4.4)
project(installed_tests LANGUAGES CXX)

find_package(lockon REQUIRED)
find_package(GTest REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core video)
add_executable(opencv_test opencv_test.cpp)
target_link_libraries(opencv_test PRIVATE lockon::lockon opencv_video GTest::gtest_main)
