"""Which messages spoil the picture: the replay failed at what the recording did, and that can reach the target."""
import pytest

from support.fault_layer import replay, with_fault, write_stripes
from support.shots import GREEN, RED, rgba
from support.trace_writer import GL, GlScript

BROKEN = "out vec4 c; void main() { c = no_such_name; }"


def spoilers(gl, *options):
    """The kinds of the messages that spoil the last frame. There must be some message."""
    messages = replay(gl.save("script.trace") if gl else "stripes.trace", *options)["messages"]
    assert messages
    return [each["kind"] for each in messages if each["spoils_picture"]]


def test_a_shader_that_compiled_in_the_recording():
    write_stripes()
    assert spoilers(None, *with_fault("edit:color=col@r")) == ["compile_log", "link_log"]


def test_a_draw_function_that_the_driver_lacks():
    write_stripes()
    assert spoilers(None, *with_fault("lack:glDrawArrays")) == ["warning"]


@pytest.mark.parametrize("use, spoils", [("never", False), ("in a frame that is cleared", False),
                                         ("in the last frame", True), ("for a texture that is shown", True)])
def test_a_broken_program_counts_where_its_draws_reach_the_picture(use, spoils):
    gl = GlScript()
    texture = gl.texture(64, 64, bytes(64 * 64 * 4))
    broken = gl.program(BROKEN)
    if use == "for a texture that is shown":
        gl.framebuffer(texture)
    if use in ("in a frame that is cleared", "for a texture that is shown"):
        gl.quad()
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.swap()
    gl.clear()
    gl.program("uniform sampler2D t; out vec4 c; void main() { c = texture(t, vec2(0.5)); }")
    gl.quad()
    if use == "in the last frame":
        gl.glUseProgram(broken)
        gl.quad()
    gl.swap()
    assert spoilers(gl) == (["compile_log", "link_log"] if spoils else [])


@pytest.mark.parametrize("asks", ["shader", "program"])
def test_a_program_that_was_broken_in_the_recording_too_is_the_applications_own(asks):
    gl = GlScript()
    program = gl.new_name()
    gl.glCreateProgram(result=program)
    shader = gl.shader(GL.FRAGMENT_SHADER, BROKEN)
    if asks == "shader":
        gl.glGetShaderiv(shader, GL.COMPILE_STATUS, [0])
    gl.glAttachShader(program, shader)
    gl.glLinkProgram(program)
    if asks == "program":
        gl.glGetProgramiv(program, GL.LINK_STATUS, [0])
    gl.glUseProgram(program)
    gl.quad()
    gl.swap()
    assert spoilers(gl) == []


@pytest.mark.parametrize("recorded, kinds", [(None, []), (GL.INVALID_ENUM, []), (0, ["gl_error"])])
def test_a_gl_error_counts_where_the_recording_shows_that_it_had_none(recorded, kinds):
    gl = GlScript()
    gl.colored_quad(rgba(RED))
    if recorded is not None:
        gl.glGetError(result=recorded)
    gl.swap()
    assert spoilers(gl, *with_fault("error:1")) == kinds


def test_a_framebuffer_that_was_complete_in_the_recording():
    gl = GlScript()
    texture = gl.texture(0, 0)
    gl.framebuffer(texture)
    gl.glCheckFramebufferStatus(GL.FRAMEBUFFER, result=GL.FRAMEBUFFER_COMPLETE)
    gl.colored_quad(rgba(GREEN))
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.program("uniform sampler2D t; out vec4 c; void main() { c = texture(t, vec2(0.5)); }")
    gl.quad()
    gl.swap()
    assert spoilers(gl) == ["warning"]
