target_sources(lockon PRIVATE integral.cpp)
lockon_operator_kernels(lockon integral_kernel.cpp)
