"""Calls that the driver refuses, and calls that have no rule. See support/scenes.py."""
import pytest

from support.fast_forward import assert_same_picture
from support.scenes import BLUE, RED, SIZE, Scenes, red_target, replay_scene, show, window
from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript

scene = Scenes()


@scene
def a_clear_of_an_incomplete_framebuffer(gl):
    texture, _ = red_target(gl)
    yield
    gl.framebuffer(texture)
    gl.glFramebufferTexture2D(GL.FRAMEBUFFER, GL.DEPTH_ATTACHMENT, GL.TEXTURE_2D, gl.texture(SIZE, SIZE), 0)
    gl.clear(*BLUE)
    show(gl, texture)


@scene
def a_uniform_that_is_refused(gl):
    program = gl.program("uniform sampler2D image; out vec4 result;"
                         "void main() { result = texture(image, vec2(0.5)); }")
    gl.glActiveTexture(GL.TEXTURE1)
    gl.texture(1, 1, b"\xff\0\0\xff")
    gl.glUniform1i(gl.location(program, "image"), 1)
    yield
    gl.glUseProgram(program)
    gl.glUniform1i(gl.location(program, "image"), -5)
    gl.quad()


@scene
def a_program_that_does_not_link(gl):
    program = gl.program()
    location = gl.location(program, "color")
    gl.glCreateProgram(result=99)
    gl.glAttachShader(99, gl.shader(GL.FRAGMENT_SHADER, "nonsense"))
    gl.glLinkProgram(99)
    gl.glUseProgram(99)
    gl.glUniform4f(location, *RED)
    yield
    gl.glUseProgram(program)
    gl.quad()


@scene
def a_program_that_is_used_after_its_end(gl):
    deleted, program = gl.program(), gl.program()
    gl.glUniform4f(gl.location(program, "color"), *RED)
    gl.glUseProgram(deleted)
    gl.glUniform4f(gl.location(deleted, "color"), *BLUE)
    gl.glUseProgram(program)
    gl.glDeleteProgram(deleted)
    gl.glUseProgram(deleted)
    texture = gl.texture(SIZE, SIZE)
    gl.framebuffer(texture)
    gl.quad()
    yield
    show(gl, texture)


@pytest.mark.parametrize("name", scene)
def test_a_refused_call_brings_a_full_replay(name):
    account = replay_scene(scene[name], may_have_errors=True)
    assert not account["fast_forwarded"] and account["calls_left_out"] == 0
    assert account["explanation"][0].startswith("The trace was replayed in full")


def a_function_without_a_rule(gl):
    texture, _ = red_target(gl)
    gl.glBindTexture(GL.TEXTURE_2D, 0)
    window(gl)
    gl.glBindMultiTextureEXT(GL.TEXTURE0, GL.TEXTURE_2D, texture)
    yield
    gl.program(TEXTURE_FRAGMENT)
    gl.quad()


def test_every_call_runs_from_one_without_a_rule():
    account = replay_scene(a_function_without_a_rule)
    assert account["fast_forwarded"] and account["calls_left_out"] > 0
    assert account["explanation"][0].startswith("Every call from")
    assert "glBindMultiTextureEXT" in account["explanation"][0]


def test_every_call_runs_from_a_pop_that_mesa_gets_wrong():
    gl = GlScript(SIZE, SIZE, "compat")
    gl.clear(*RED)
    gl.swap()
    gl.glScissor(0, 0, 4, 4)
    gl.glPushAttrib(GL.ENABLE_BIT)
    gl.glPushAttrib(GL.FOG_BIT)
    gl.glEnable(GL.SCISSOR_TEST)
    inner_pop = gl.glPopAttrib()
    gl.glPopAttrib()
    gl.clear(*BLUE)
    gl.swap()
    account, _ = assert_same_picture(gl.save("scene.trace"))
    assert account["explanation"][0].startswith(f"Every call from {inner_pop} (glPopAttrib)")
