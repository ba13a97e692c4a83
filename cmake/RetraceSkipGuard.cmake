# Runs after CTest's last test. CTest itself exits with 0 when every test was skipped.
# Each row has left a file, whose name starts with RETRACE_CTEST_MARKS and says whether it ran.
set(marks "$ENV{RETRACE_CTEST_MARKS}")
set(is_all_skipped FALSE)
if(EXISTS "${marks}.skipped" AND NOT EXISTS "${marks}.ran")
  set(is_all_skipped TRUE)
endif()
file(REMOVE "${marks}.skipped" "${marks}.ran")
if(is_all_skipped)
  message(FATAL_ERROR "Every retrace test of this run was skipped, so nothing was tested.")
endif()
