"""Programs whose picture, on Mesa 22.3, depends on calls that GL says cannot matter."""
import pytest

from support.fast_forward import assert_same_picture
from support.scenes import SIZE, Scenes, triangle
from support.trace_writer import GL, GlScript

OLIVE, PLUM = (0.5, 0.5, 0.125, 0.25), (0.375, 0.125, 0.625, 0.5)
program = Scenes()


@program
def a_value_under_an_inner_push(gl):
    gl.glPushAttrib(GL.CURRENT_BIT)
    gl.glPushAttrib(GL.ENABLE_BIT)
    triangle(gl, None, None, PLUM)
    gl.glPopAttrib()
    gl.glColor4fv(OLIVE)
    triangle(gl)
    gl.glPopAttrib()


@program
def a_colour_after_the_last_vertex_under_a_push(gl):
    gl.glPushAttrib(GL.CURRENT_BIT)
    triangle(gl, None, None, None, PLUM)
    gl.glPopAttrib()


@program
def another_colour_material_after_a_colour(gl):
    gl.glEnable(GL.COLOR_MATERIAL)
    gl.glColor4fv(OLIVE)
    gl.glLightfv(GL.LIGHT0, GL.POSITION, [0, 0, 1, 1])
    gl.glColorMaterial(GL.FRONT_AND_BACK, GL.EMISSION)
    gl.glEnable(GL.LIGHTING)
    gl.glLightfv(GL.LIGHT0, GL.POSITION, [0, 0, 1, 1])


@program
def pixels_at_an_invalid_position_after_a_colour(gl):
    gl.glRasterPos2f(3, 0)
    triangle(gl)
    gl.glColor4fv(PLUM)
    gl.glDrawPixels(2, 2, GL.RGBA, GL.UNSIGNED_BYTE, bytes(16))


@program
def a_list_with_colours_after_a_colour(gl):
    gl.glNewList(1, GL.COMPILE)
    triangle(gl, PLUM)
    gl.glEndList()
    gl.glColor4fv(OLIVE)
    gl.glCallLists(1, GL.UNSIGNED_BYTE, b"\1")


@program
def a_short_colour_in_a_batch_of_long_ones(gl):
    gl.glBlendFunc(GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA)
    triangle(gl, None, None, OLIVE)
    triangle(gl, None, OLIVE[:3], OLIVE, PLUM[:3])
    gl.glEnable(GL.BLEND)


def replay_program(start):
    gl = GlScript(SIZE, SIZE, "compat")
    start(gl)
    for _ in range(3):
        gl.clear()
        triangle(gl)
        gl.swap()
    return assert_same_picture(gl.save("program.trace"))[0]


@pytest.mark.parametrize("name", program)
def test_the_picture_is_that_of_the_full_replay(name):
    assert replay_program(program[name])["fast_forwarded"]


def test_the_frames_after_a_kept_history_are_still_left_out():
    account = replay_program(a_list_with_colours_after_a_colour)
    assert account["explanation"][0].startswith("Every call before") and account["calls_left_out"] >= 10
