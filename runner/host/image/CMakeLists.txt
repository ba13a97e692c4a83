retrace_layer(image HOT USES base LINKS Library::opencv Library::spng Library::zlib)

# The loops over pixels are written for the vectoriser.
target_compile_options(retrace_image PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3> -ffp-contract=fast)
