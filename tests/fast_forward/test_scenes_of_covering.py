"""Clears, draws and copies that seem to cover an image and do not. See support/scenes.py."""
import pytest

from support.fast_forward import assert_same_picture
from support.scenes import BLUE, LEFT, RED, SIZE, Scenes, assert_is_followed, red_target, show
from support.trace_writer import GL, QUAD_VERTEX, GlScript

scene = Scenes()


def under(*calls):
    """A scene in which a clear and a quad fail to cover the red, because of these calls."""
    def spoiled(gl):
        texture, framebuffer = red_target(gl, depth=(SIZE, SIZE))
        yield
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        gl.glPushAttrib(GL.ALL_ATTRIB_BITS)
        for name, *arguments in calls:
            getattr(gl, name)(*arguments)
        if calls[0][0] != "glEnable" or calls[0][1] == GL.SCISSOR_TEST:
            gl.glClearColor(*BLUE)
            gl.glClear(GL.COLOR_BUFFER_BIT if calls[0][0] in ("glColorMask", "glColorMaski", "glEnable") else 0)
        gl.colored_quad((0, 0, 1, 0))
        gl.glPopAttrib()
        show(gl, texture)
    return spoiled


scene.update({
    "scissor": under(("glEnable", GL.SCISSOR_TEST), ("glScissor", 0, 0, SIZE, SIZE - 1)),
    "color_mask": under(("glColorMask", False, True, True, True), ),
    "indexed_color_mask": under(("glColorMaski", 0, False, True, True, True), ),
    "blending": under(("glEnable", GL.BLEND), ("glBlendFunc", GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA)),
    "logic_op": under(("glEnable", GL.COLOR_LOGIC_OP), ("glLogicOp", GL.OR)),
    "alpha_test": under(("glEnable", GL.ALPHA_TEST), ("glAlphaFunc", GL.GREATER, 0.5)),
    "culling": under(("glEnable", GL.CULL_FACE), ("glFrontFace", GL.CW)),
    "depth_test": under(("glEnable", GL.DEPTH_TEST), ("glDepthFunc", GL.NEVER)),
    "stencil_test": under(("glEnable", GL.STENCIL_TEST), ("glStencilFunc", GL.NEVER, 0, 0)),
    "small_viewport": under(("glViewport", 0, 0, SIZE - 1, SIZE), ),
    "wireframe": under(("glPolygonMode", GL.FRONT_AND_BACK, GL.LINE), ),
})


def with_shaders(fragment, vertex=QUAD_VERTEX):
    """A scene in which these shaders keep a quad from covering the red."""
    def spoiled(gl):
        texture, framebuffer = red_target(gl)
        yield
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        gl.program("out vec4 result;\n" + fragment, vertex)
        gl.quad()
        show(gl, texture)
    return spoiled


PAINT = "void main() { result = vec4(0.0, 0.0, 1.0, 1.0); }"
scene.update({
    "discard": with_shaders("void main() { if (gl_FragCoord.x < 4.0) discard; result = vec4(0.0); }"),
    "discard_in_a_macro": with_shaders("#define DROP discard\nvoid main() { DROP; result = vec4(0.0); }"),
    "discard_over_two_lines": with_shaders("void main() { dis\\\ncard; result = vec4(0.0); }"),
    "position_changed_later": with_shaders(PAINT, QUAD_VERTEX.replace("1.0);", "1.0); gl_Position.x *= 0.5;")),
    "position_hidden": with_shaders(PAINT, QUAD_VERTEX.replace("gl_Pos", "vec3 position = position * 0.5; gl_Pos")),
})


@scene
def rasterizer_discard(gl):
    texture, framebuffer = red_target(gl)
    yield
    gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
    gl.glEnable(GL.RASTERIZER_DISCARD)
    gl.clear(*BLUE)
    gl.glDisable(GL.RASTERIZER_DISCARD)
    show(gl, texture)


@scene
def scissor_restored_by_pop(gl):
    texture, framebuffer = red_target(gl)
    yield
    gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
    gl.glScissor(0, 0, 4, 4)
    gl.glEnable(GL.SCISSOR_TEST)
    gl.glPushAttrib(GL.ENABLE_BIT)
    gl.glDisable(GL.SCISSOR_TEST)
    gl.glPopAttrib()
    gl.clear(*BLUE)
    gl.glDisable(GL.SCISSOR_TEST)
    show(gl, texture)


@scene
def a_smaller_attachment_limits_the_clear(gl):
    texture, _ = red_target(gl)
    yield
    gl.framebuffer(texture, depth=(4, 4))
    gl.clear(*BLUE)
    show(gl, texture)


@scene
def a_buffer_that_is_not_drawn_to(gl):
    texture, _ = red_target(gl)
    yield
    gl.framebuffer(gl.texture(SIZE, SIZE), texture)
    gl.glDrawBuffers(2, [GL.COLOR_ATTACHMENT0, GL.NONE])
    gl.clear(*BLUE)
    show(gl, texture)


def masked_for(test, bit, prepare, compare):
    def masked(gl):
        texture, framebuffer = red_target(gl, depth=(SIZE, SIZE))
        gl.glEnable(test)
        prepare(gl)
        gl.colored_quad(BLUE, *LEFT, depth=-0.5)
        gl.glDisable(test)
        yield
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        gl.glDepthMask(False)
        gl.glStencilMask(0xfe)
        gl.glClearColor(*BLUE)
        gl.glClear(GL.COLOR_BUFFER_BIT | bit)
        gl.glEnable(test)
        compare(gl)
        gl.colored_quad(RED)
    return masked


scene["masked_depth"] = masked_for(GL.DEPTH_TEST, GL.DEPTH_BUFFER_BIT, lambda gl: None,
                                   lambda gl: gl.glDepthFunc(GL.GREATER))
scene["masked_stencil"] = masked_for(GL.STENCIL_TEST, GL.STENCIL_BUFFER_BIT,
                                     lambda gl: gl.glStencilOp(GL.KEEP, GL.KEEP, GL.INCR),
                                     lambda gl: gl.glStencilFunc(GL.EQUAL, 1, 1))


def missed_by(write):
    def missed(gl):
        texture, framebuffer = red_target(gl)
        yield
        other = gl.texture(SIZE, SIZE, bytes(SIZE * SIZE * 4))
        gl.framebuffer(other)
        gl.glBindFramebuffer(GL.DRAW_FRAMEBUFFER, framebuffer)
        write(gl, other, texture)
        show(gl, texture)
    return missed


scene.update({
    "a_blit_from_beyond_its_source": missed_by(lambda gl, *_: gl.glBlitFramebuffer(
        4, 0, SIZE + 4, SIZE, 0, 0, SIZE, SIZE, GL.COLOR_BUFFER_BIT, GL.NEAREST)),
    "a_copy_from_beyond_its_source": missed_by(lambda gl, _, target: gl.glCopyTextureSubImage2D(
        target, 0, 0, 0, 4, 0, SIZE, SIZE)),
    "a_copy_of_no_layers": missed_by(lambda gl, source, target: gl.glCopyImageSubData(
        source, GL.TEXTURE_2D, 0, 0, 0, 0, target, GL.TEXTURE_2D, 0, 0, 0, 0, SIZE, SIZE, 0)),
    "a_clear_of_no_layers": missed_by(lambda gl, _, target: gl.glClearTexSubImage(
        target, 0, 0, 0, 0, SIZE, SIZE, 0, GL.RGBA, GL.UNSIGNED_BYTE, bytes(4))),
    "an_invalidation": missed_by(lambda gl, _, target: gl.glInvalidateTexImage(target, 0)),
})


@pytest.mark.parametrize("name", scene)
def test_an_earlier_frame_shows(name):
    assert_is_followed(scene[name])


def test_a_clear_of_the_window_that_mesa_ignores():
    gl = GlScript(SIZE, SIZE, "core")
    for bounds in (LEFT, (0, 0, 1, 1)):
        gl.glClearBufferfv(GL.COLOR, 0, BLUE)
        gl.colored_quad(RED, *bounds)
        gl.swap()
    assert_same_picture(gl.save("scene.trace"))
