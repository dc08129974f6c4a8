target_sources(lockon PRIVATE pixel.cpp)
lockon_operator_kernels(lockon arithmetic_kernel.cpp bits_kernel.cpp convert_kernel.cpp)
