target_sources(lockon PRIVATE canny.cpp filter.cpp)
lockon_operator_kernels(lockon box_kernel.cpp canny_kernel.cpp filter_kernel.cpp)
