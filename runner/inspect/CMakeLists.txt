retrace_layer(inspect USES suite)
