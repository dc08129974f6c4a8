target_sources(lockon PRIVATE integral.cpp reduce.cpp)
lockon_operator_kernels(lockon integral_kernel.cpp reduce_kernel.cpp)
