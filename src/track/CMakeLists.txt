target_sources(lockon PRIVATE
  frame_mirror.cpp job_batch.cpp model_pool.cpp parameters.cpp pose_conversion.cpp source.cpp
  tracker.cpp tracker_state.cpp)
lockon_kernels(lockon track_kernel.cpp)
