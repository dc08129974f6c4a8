target_sources(lockon PRIVATE best_matches.cpp match_template.cpp)
lockon_operator_kernels(lockon direct_kernel.cpp score_kernel.cpp)
