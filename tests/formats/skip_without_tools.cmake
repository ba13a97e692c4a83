# ctest reads this after the rows of other-formats.yaml. Not every system offers their tools.
set_tests_properties(retrace.crystal-isle.DirectVulkan PROPERTIES
                     SKIP_REGULAR_EXPRESSION "install the package gfxreconstruct")
set_tests_properties(retrace.chess-garden-capture.DirectGLES retrace.chess-garden-capture.DirectVulkan
                     retrace.isle-targets.DirectVulkan PROPERTIES
                     SKIP_REGULAR_EXPRESSION "install the package python3-renderdoc")
