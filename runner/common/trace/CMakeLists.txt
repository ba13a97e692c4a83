retrace_layer(trace HOT USES base
  LINKS Library::snappy Library::zlib Library::libbrotlidec Library::libzstd)
# The compiler would turn the tests of a value's type, which are ordered by how common it is, into a slower jump.
target_compile_options(retrace_trace PRIVATE -fno-jump-tables)
