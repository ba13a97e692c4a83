retrace_layer(manifest USES protocol LINKS Library::yaml-cpp Iconv::Iconv)
