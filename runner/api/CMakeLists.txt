retrace_layer(api HOT USES trace)
