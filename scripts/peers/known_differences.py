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
        f"spec@{extension}@fbo-generatemipmap-formats" for extension in (
            "arb_texture_compression", "ati_texture_compression_3dc", "ext_texture_compression_latc",
            "ext_texture_compression_rgtc")],
    "eglretrace grows its window past the driver's limit, for a viewport that lies outside it": [
        "spec@arb_viewport_array@bounds"],
    "a blit asks for a window that no driver has, and both replayers stop": ["*@fbo-blit-check-limits"],
}

# Where retrace's own rules for windows give another picture than it gives by eglretrace's.
WINDOW_REASONS: dict[str, list[str]] = {
    "a side of the window is shorter than the 32 pixels that eglretrace starts with": [
        "*@invalid formats", "*@unknown formats", "*@texturesize@*", "*@arb_arrays_of_arrays-max-binding",
        "*@arb_es2_compatibility-getshaderprecisionformat", "*@arb_framebuffer_srgb-srgb_conformance",
        "*@arb_pipeline_statistics_query-frag", "*@all_touch_test", "*@arb_shader_atomic_counters@default-partition",
        "*@arb_shader_atomic_counters@minmax", "*@arb_shader_image_load_store@minmax", "*@multiple layout qualifiers",
        "*@gl_texture_internal_format query", "*@copyteximage rect samples=4", "*@copyteximage 2d_array",
        "*@depth_texture_mode_and_swizzle", "*@tf-no-position"],
    "eglretrace leaves the further windows of one context at 32x32": ["glx@glx-multi-window-single-context"],
    "eglretrace grows the window for a viewport that nothing is drawn with": ["*@arb_viewport_array@viewport-indices"],
    "both take a blit past the window for a resize, and retrace has that size from the start of the frame": [
        "*@fbo-blit-scaled-linear"],
    "the shader writes no colour to the first buffer, so its pixels change from run to run": [
        "*@fbo-mrt-alphatest-no-buffer-zero-write"],
}


def reason_in(reasons: dict[str, list[str]], program: str) -> str:
    return next((reason for reason, names in reasons.items() if any(fnmatch(program, name) for name in names)), "")


def known_difference(program: str) -> str:
    """Empty for a program whose pictures must all be equal."""
    return reason_in(REASONS, program)


def known_window_difference(program: str) -> str:
    return reason_in(WINDOW_REASONS, program)
