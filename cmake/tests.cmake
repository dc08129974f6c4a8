# lockon_tests(<source>...) adds test sources, which stand beside the code that they test, to the
# one test program.

if(LOCKON_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  add_executable(lockon_tests)
  target_include_directories(lockon_tests PRIVATE src)
  if(NOT LOCKON_SANITIZE)
    target_compile_options(lockon_tests PRIVATE -O1)
  endif()
  target_link_libraries(lockon_tests PRIVATE
    lockon $<TARGET_NAME_IF_EXISTS:lockon_io> GTest::gmock GTest::gtest_main)
  add_test(NAME lockon_tests COMMAND lockon_tests)
endif()

function(lockon_tests)
  if(LOCKON_TESTS)
    target_sources(lockon_tests PRIVATE ${ARGN})
  endif()
endfunction()
