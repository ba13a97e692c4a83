retrace_layer(store USES manifest LINKS PkgConfig::retrace_libarchive PkgConfig::retrace_libcurl PkgConfig::retrace_zlib
              PkgConfig::retrace_libzstd)
