"""Where the differential run finds another picture than eglretrace's, and why that is no fault of retrace's."""
from fnmatch import fnmatch

REASONS: dict[str, list[str]] = {
    "eglretrace does not resolve a multisampled target in ES, and shows black": ["*@varying-struct-centroid_gles3"],
    "eglretrace leaves GL_PACK_INVERT_MESA on, and its picture is upside down": ["*@mesa_pack_invert-readpixels"],
    "eglretrace frees pinned memory that the driver still draws from": ["spec@amd_pinned_memory@*"],
    "the recording lacks data: eglretrace reads past it or crashes, and retrace names the call": [
        "*@arb_instanced_arrays-instanced_arrays", "*@arb_instanced_arrays-drawarrays",
        "*@arb_draw_indirect-draw-elements-compat", "*@bufferstorage-persistent_gles3 *"],
    "the picture depends on how long a query took": ["spec@arb_query_buffer_object@qbo"],
    "the shader writes no colour, so the pixels are undefined": ["*@nv_image_formats-gles3"],
    "eglretrace's own picture changes from run to run": [
        "spec@ext_texture_compression_[rl][ga]tc@fbo-generatemipmap-formats",
        "spec@ati_texture_compression_3dc@fbo-generatemipmap-formats"],
}


def known_difference(program: str) -> str:
    """Empty for a program whose pictures must all be equal."""
    return next((reason for reason, names in REASONS.items() if any(fnmatch(program, name) for name in names)), "")
