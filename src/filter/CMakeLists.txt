target_sources(lockon PRIVATE filter.cpp)
lockon_operator_kernels(lockon filter_kernel.cpp)
