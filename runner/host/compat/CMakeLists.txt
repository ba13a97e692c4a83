retrace_layer(compat USES suite)
