target_sources(lockon PRIVATE match.cpp)
lockon_operator_kernels(lockon match_kernel.cpp)
