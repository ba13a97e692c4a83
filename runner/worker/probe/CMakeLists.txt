retrace_layer(probe USES gl plan)
