retrace_layer(trim USES driver plan)
