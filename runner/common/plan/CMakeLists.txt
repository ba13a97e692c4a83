retrace_layer(plan HOT USES model LINKS PkgConfig::retrace_libxxhash)
