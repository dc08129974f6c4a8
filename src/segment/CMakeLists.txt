target_sources(lockon PRIVATE mean_shift.cpp)
lockon_operator_kernels(lockon mean_shift_kernel.cpp segment_kernel.cpp)
