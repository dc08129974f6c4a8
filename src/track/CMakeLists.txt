target_sources(lockon PRIVATE
  frame_mirror.cpp job_batch.cpp model_pool.cpp parameters.cpp pose_conversion.cpp source.cpp
  tracker.cpp tracker_state.cpp)
lockon_kernels(lockon track_kernel.cpp)

target_sources(lockon PRIVATE
  assignment.cpp association.cpp association_options.cpp camera_motion.cpp looks.cpp point_grid.cpp
  saved_tracker.cpp target.cpp target_table.cpp tracker_update.cpp)
lockon_tests(
  assignment_test.cpp association_test.cpp saved_tracker_test.cpp track_kernel_test.cpp
  tracker_batch_test.cpp tracker_test.cpp)

target_sources(lockon PRIVATE frame_color.cpp)
lockon_operator_kernels(lockon frame_color_kernel.cpp looks_kernel.cpp)

target_sources(lockon PRIVATE inspection.cpp)
set_source_files_properties(inspection.cpp TARGET_DIRECTORY lockon PROPERTIES
  COMPILE_DEFINITIONS LOCKON_TARGET=scalar COMPILE_OPTIONS -O1)
lockon_tests(inspection_test.cpp looks_test.cpp)
