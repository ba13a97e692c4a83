retrace_layer(suite USES driver trim)
