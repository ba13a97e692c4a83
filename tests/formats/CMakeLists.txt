# These cases need GFXReconstruct and RenderDoc, so they are among retrace's own tests and scripts/run leaves them out.
retrace_discover_cases(MANIFEST "${PROJECT_SOURCE_DIR}/fixtures/other-formats.yaml" LABELS other-formats
                       OUTPUT "${PROJECT_BINARY_DIR}/other-formats-results")
