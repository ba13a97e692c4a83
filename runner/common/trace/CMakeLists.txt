retrace_layer(trace HOT USES base
  LINKS Library::snappy Library::zlib Library::libbrotlidec Library::libzstd)
