retrace_layer(plan HOT USES model LINKS Library::libxxhash)
