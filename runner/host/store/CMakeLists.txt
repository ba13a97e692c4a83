retrace_layer(store USES manifest cache LINKS Library::libarchive Library::libcurl Library::zlib
              Library::libzstd)
