# `cmake --install`: the libraries, their headers, the command, and files for find_package(lockon).

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lockon)

install(DIRECTORY include/lockon TYPE INCLUDE)
install(TARGETS lockon EXPORT lockon-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT lockon-targets NAMESPACE lockon:: DESTINATION ${package_folder})
if(LOCKON_IO)
  set_target_properties(lockon_io PROPERTIES EXPORT_NAME io)
  install(TARGETS lockon_io EXPORT lockon-io-targets)
  install(EXPORT lockon-io-targets NAMESPACE lockon:: DESTINATION ${package_folder})
endif()
if(TARGET lockon_cli)
  install(TARGETS lockon_cli kcf_vot)
endif()
if(LOCKON_HAS_CUDA)
  # With its own copy of the CUDA runtime, lockon links on a machine that has no CUDA.
  file(REAL_PATH ${CUDA_cudart_static_LIBRARY} runtime)
  install(FILES ${runtime} DESTINATION ${CMAKE_INSTALL_LIBDIR}/lockon RENAME libcudart_static.a)
  target_link_libraries(lockon INTERFACE
    $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/lockon/libcudart_static.a>)
endif()

configure_package_config_file(cmake/lockon-config.cmake.in lockon-config.cmake
  INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(lockon-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/lockon-config.cmake ${PROJECT_BINARY_DIR}/lockon-config-version.cmake
  DESTINATION ${package_folder})
