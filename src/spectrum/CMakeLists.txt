target_sources(lockon PRIVATE correlate.cpp spectrum.cpp)
lockon_operator_kernels(lockon algebra_kernel.cpp dft_kernel.cpp)
