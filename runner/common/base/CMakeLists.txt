retrace_layer(base LINKS Library::nettle Library::libxxhash)
target_link_libraries(retrace_base PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
