retrace_layer(manifest USES base LINKS yaml-cpp)
