retrace_layer(trace HOT USES base
  LINKS PkgConfig::retrace_snappy PkgConfig::retrace_zlib PkgConfig::retrace_libbrotlidec PkgConfig::retrace_libzstd)
