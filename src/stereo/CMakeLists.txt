target_sources(lockon PRIVATE disparity.cpp stereo.cpp)
lockon_operator_kernels(lockon
  belief_kernel.cpp block_match_kernel.cpp constant_space_kernel.cpp disparity_kernel.cpp)
