# A layer may use only the layers before it in this list. The worker and the host share nothing but common/.
set(layers common/base common/trace common/model common/plan common/protocol
           worker/gl worker/probe worker/player
           host/image host/manifest host/store host/driver host/suite host/report host/debugger
           host/compat host/cli)
foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
endforeach()
