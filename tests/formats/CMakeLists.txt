# These cases need GFXReconstruct and RenderDoc, so they are among retrace's own tests and scripts/run leaves them out.
retrace_discover_cases(MANIFEST "${PROJECT_SOURCE_DIR}/fixtures/other-formats.yaml" LABELS other-formats
                       OUTPUT "${PROJECT_BINARY_DIR}/other-formats-results")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_SOURCE_DIR}/skip_without_tools.cmake")
