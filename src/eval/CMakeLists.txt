find_package(nlohmann_json 3.10 REQUIRED)
target_link_libraries(lockon_io PRIVATE nlohmann_json::nlohmann_json)
target_sources(lockon_io PRIVATE evaluate.cpp layouts.cpp metrics.cpp plot.cpp report.cpp)
lockon_tests(layouts_test.cpp metrics_test.cpp)
