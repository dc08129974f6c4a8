target_sources(lockon PRIVATE canny.cpp filter.cpp)
lockon_operator_kernels(lockon canny_kernel.cpp filter_kernel.cpp)
