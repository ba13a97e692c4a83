# `cpack` in the build folder makes a Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME retrace)
set(CPACK_PACKAGE_CONTACT "The retrace authors <retrace@example.invalid>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "retrace replays recorded traces through a GL driver or translation layer and
holds each picture against a golden. Every case is a GoogleTest and a CTest
test.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps cannot see what the worker opens with dlopen(). With these, both backends work on a bare system.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libgl1-mesa-dri, libvulkan1, mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, cmake (>= 3.25), virgl-server, vulkan-validationlayers")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "apitrace, apitrace-tracers, gfxreconstruct, python3-renderdoc, xvfb")
include(CPack)
