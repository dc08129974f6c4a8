target_sources(lockon PRIVATE executor.cpp thread_pool.cpp)
target_link_libraries(lockon PRIVATE Threads::Threads)
lockon_tests(operation_test.cpp thread_pool_test.cpp)

target_sources(lockon PRIVATE copy.cpp dispatch.cpp map.cpp operation.cpp scratch.cpp)
lockon_operator_kernels(lockon copy_kernel.cpp)
