retrace_layer(probe USES gl analysis)
