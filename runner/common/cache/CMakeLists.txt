retrace_layer(cache USES base)
