retrace_layer(store USES manifest LINKS Library::libarchive Library::libcurl Library::zlib
              Library::libzstd)
