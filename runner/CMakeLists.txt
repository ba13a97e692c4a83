# A layer may use only the layers before it in this list. The worker and the host share nothing but common/.
set(layers common/base common/cache common/trace common/protocol common/model common/plan
           worker/machine worker/window worker/gl worker/player worker/probe worker/tasks
           host/image host/manifest host/store host/driver host/trim host/suite host/report host/debugger
           host/compat host/cli)
if(RETRACE_WORKER_ONLY)
  list(FILTER layers EXCLUDE REGEX "^host/")
endif()
include(worker/OwnCalls.cmake)
foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
endforeach()
