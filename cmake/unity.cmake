# With CMAKE_UNITY_BUILD, the sources of each large folder are compiled together, which saves
# minutes: most of a host file's time goes to the standard headers. So within such a folder, private
# names must differ. Operators stay apart, so that a program links only those that it calls.

function(lockon_group_sources target)
  if(NOT TARGET ${target})
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    if(source MATCHES "/src/(core|exec|track|io|eval)/[^/]*\\.cpp$")
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES
        UNITY_GROUP ${CMAKE_MATCH_1})
    endif()
  endforeach()
endfunction()

set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)  # A program's sources are one group.
