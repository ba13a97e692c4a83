retrace_layer(analysis HOT USES api LINKS PkgConfig::retrace_libxxhash)
