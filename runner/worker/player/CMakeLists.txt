retrace_layer(player HOT USES gl plan)
