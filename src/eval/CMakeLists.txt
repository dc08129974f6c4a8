find_package(nlohmann_json 3.10 REQUIRED)
target_link_libraries(lockon_io PRIVATE $<BUILD_LOCAL_INTERFACE:nlohmann_json::nlohmann_json>)
target_sources(lockon_io PRIVATE
  crowd_metrics.cpp crowd_truth.cpp evaluate.cpp layouts.cpp metrics.cpp overlaps.cpp plot.cpp
  report.cpp)
lockon_tests(layouts_test.cpp metrics_test.cpp)
