retrace_layer(trace HOT USES base
  LINKS PkgConfig::retrace_snappy PkgConfig::retrace_zlib PkgConfig::retrace_libbrotlidec PkgConfig::retrace_libzstd)
# The compiler would turn the tests of a value's type, which are ordered by how common it is, into a slower jump.
target_compile_options(retrace_trace PRIVATE -fno-jump-tables)
