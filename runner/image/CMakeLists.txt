retrace_layer(image HOT USES base LINKS retrace_opencv PkgConfig::retrace_spng)
