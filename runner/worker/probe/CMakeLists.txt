retrace_layer(probe USES player)
