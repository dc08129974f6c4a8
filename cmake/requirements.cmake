# Names everything that is missing at once, with the command that installs it. Under pip, this
# message is all that the user has to go on.

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "lockon needs GCC 13 or later, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer one, or run `make` or `make wheel`, which "
    "fetch one.")
endif()

block()
  set(missing "")
  macro(lockon_needs header package)
    unset(folder)
    find_path(folder ${header} NO_CACHE)
    if(NOT folder)
      string(APPEND missing " ${package}")
    endif()
  endmacro()

  if(LOCKON_IO)
    lockon_needs(jpeglib.h libjpeg-dev)
    lockon_needs(png.h libpng-dev)
    lockon_needs(nlohmann/json.hpp nlohmann-json3-dev)
  endif()
  if(LOCKON_IO AND LOCKON_PROGRAMS)
    lockon_needs(CLI/CLI.hpp libcli11-dev)
  endif()
  if(missing)
    if(LOCKON_FFMPEG)
      string(APPEND missing " pkg-config libavformat-dev libavcodec-dev libswscale-dev")
    endif()
    message(FATAL_ERROR "lockon needs libraries that are missing. On Debian or Ubuntu, run:\n"
      "  sudo apt install${missing}\n")
  endif()
endblock()
