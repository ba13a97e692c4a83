if(RETRACE_OWN_TESTS)
  include(OwnTests.cmake)
endif()
