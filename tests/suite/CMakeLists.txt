add_library(disk_faults MODULE disk_faults.c)
set_target_properties(disk_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
