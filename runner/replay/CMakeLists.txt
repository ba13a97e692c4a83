retrace_layer(replay USES catalog store image api protocol)
