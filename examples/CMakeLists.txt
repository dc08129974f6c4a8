add_executable(demo_clip demo_clip.cpp)
target_link_libraries(demo_clip PRIVATE lockon::io)
