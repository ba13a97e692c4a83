retrace_layer(report USES suite)
