retrace_layer(worker USES probe protocol)
