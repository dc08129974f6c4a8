target_sources(lockon PRIVATE color.cpp)
lockon_operator_kernels(lockon color_kernel.cpp)
