retrace_layer(machine USES protocol cache)
