target_sources(lockon PRIVATE corners.cpp)
lockon_operator_kernels(lockon corners_kernel.cpp)
