retrace_layer(manifest USES base LINKS Library::yaml-cpp)
