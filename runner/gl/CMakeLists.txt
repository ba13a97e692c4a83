retrace_layer(gl HOT USES api LINKS PkgConfig::retrace_epoxy)
