retrace_layer(suite USES replay)
