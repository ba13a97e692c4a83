retrace_layer(manifest USES protocol LINKS Library::tomlplusplus Library::yaml-cpp Iconv::Iconv)
