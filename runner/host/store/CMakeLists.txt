retrace_layer(store USES manifest LINKS PkgConfig::retrace_libarchive PkgConfig::retrace_libcurl PkgConfig::retrace_zlib
              PkgConfig::retrace_libzstd LIGHT cache.cpp notes.cpp sizes.cpp trace_file.cpp)
