retrace_layer(catalog USES base LINKS yaml-cpp)
