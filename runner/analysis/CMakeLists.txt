retrace_layer(analysis HOT USES api)
