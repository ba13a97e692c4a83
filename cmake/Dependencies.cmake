# Every library that retrace links. scripts/setup installs them on Debian.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# A project that includes retrace may bring its own copy of any of these.
set(packages fmt nlohmann_json yaml-cpp CLI11 GTest)
set(targets fmt::fmt nlohmann_json::nlohmann_json yaml-cpp CLI11::CLI11 GTest::gtest)
foreach(package target IN ZIP_LISTS packages targets)
  if(NOT TARGET ${target})
    find_package(${package} REQUIRED)
  endif()
endforeach()
find_program(RETRACE_PYTHON python3 HINTS /usr/bin REQUIRED)

foreach(module IN ITEMS nettle libarchive libcurl spng snappy zlib libbrotlidec libzstd libxxhash epoxy vulkan cpp-httplib)
  pkg_check_modules(retrace_${module} REQUIRED QUIET IMPORTED_TARGET ${module})
endforeach()

# OpenCV's own CMake package comes only with all its modules, and two are enough.
find_path(RETRACE_OPENCV_INCLUDE opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(RETRACE_OPENCV_CORE opencv_core REQUIRED)
find_library(RETRACE_OPENCV_IMGPROC opencv_imgproc REQUIRED)
add_library(retrace_opencv INTERFACE IMPORTED)
target_include_directories(retrace_opencv INTERFACE "${RETRACE_OPENCV_INCLUDE}")
target_link_libraries(retrace_opencv INTERFACE "${RETRACE_OPENCV_IMGPROC}" "${RETRACE_OPENCV_CORE}")
