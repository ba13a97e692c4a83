retrace_layer(protocol USES base)
