retrace_layer(suite USES driver)
