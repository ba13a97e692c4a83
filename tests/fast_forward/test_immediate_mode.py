"""Programs of immediate mode whose picture, on Mesa 22.3, depends on calls that GL says cannot matter."""
import pytest

from support.fast_forward import assert_same_picture
from support.scenes import SIZE, Scenes, triangle
from support.trace_writer import GL, GlScript, floats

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
def a_colour_that_nothing_is_drawn_with_under_a_push(gl):
    gl.glPushAttrib(GL.CURRENT_BIT)
    gl.glColor4fv(PLUM)
    gl.glPopAttrib()


@program
def another_colour_material_after_a_colour(gl):
    gl.glEnable(GL.COLOR_MATERIAL)
    gl.glColor4fv(OLIVE)
    gl.glLightfv(GL.LIGHT0, GL.POSITION, [0, 0, 1, 1])
    gl.glColorMaterial(GL.FRONT_AND_BACK, GL.EMISSION)
    gl.glEnable(GL.LIGHTING)
    gl.glLightfv(GL.LIGHT0, GL.POSITION, [0, 0, 1, 1])


def draw_pixels(gl):
    gl.glDrawPixels(2, 2, GL.RGBA, GL.UNSIGNED_BYTE, bytes(16))


@program
def listed_pixels_at_an_invalid_position_after_a_colour(gl):
    define_list(gl, 1, lambda: draw_pixels(gl))
    gl.glRasterPos2f(3, 0)
    triangle(gl)
    gl.glColor4fv(PLUM)
    gl.glCallList(1)


@program
def a_list_with_colours_after_a_colour(gl):
    gl.glNewList(1, GL.COMPILE)
    triangle(gl, PLUM)
    gl.glEndList()
    gl.glColor4fv(OLIVE)
    gl.glCallLists(1, GL.UNSIGNED_BYTE, b"\1")


@program
def a_list_with_colours_a_frame_after_a_colour_that_was_drawn(gl):
    define_list(gl, 1, lambda: triangle(gl, PLUM))
    gl.glColor4fv(OLIVE)
    triangle(gl)
    gl.swap()
    gl.glCallLists(1, GL.UNSIGNED_BYTE, b"\1")
    gl.swap()


@program
def a_short_colour_in_a_batch_of_long_ones(gl):
    gl.glBlendFunc(GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA)
    triangle(gl, None, None, OLIVE)
    triangle(gl, None, OLIVE[:3], OLIVE, PLUM[:3])
    gl.glEnable(GL.BLEND)


def define_list(gl, name, *steps):
    gl.glNewList(name, GL.COMPILE)
    for step in steps:
        step()
    gl.glEndList()


@program
def a_colour_that_is_drawn_only_under_an_inner_push(gl):
    gl.glPushAttrib(GL.CURRENT_BIT)
    gl.glColor4fv(OLIVE)
    gl.glPushAttrib(GL.CURRENT_BIT)
    triangle(gl)
    gl.glPopAttrib()
    gl.glPopAttrib()


@program
def a_list_with_colours_after_a_colour_behind_the_last_vertex(gl):
    define_list(gl, 1, lambda: triangle(gl, PLUM))
    triangle(gl, None, None, None, OLIVE)
    gl.clear()
    gl.glCallLists(1, GL.UNSIGNED_BYTE, b"\1")


@program
def a_list_with_normals_after_a_normal(gl):
    def lit_triangle():
        gl.glBegin(GL.TRIANGLES)
        gl.glNormal3f(0, 0, 0.25)
        for corner in ((0, 0), (1, 0), (0, 1)):
            gl.glVertex2f(*corner)
        gl.glEnd()

    gl.glEnable(GL.LIGHTING)
    gl.glEnable(GL.LIGHT0)
    define_list(gl, 1, lit_triangle)
    gl.glNormal3f(0, 0, 0.75)
    gl.glCallLists(1, GL.UNSIGNED_BYTE, b"\1")


@program
def a_list_with_colours_and_then_arrays(gl):
    gl.buffer(GL.ARRAY_BUFFER, floats(0, 0, 1, 0, 0, 1))
    gl.glVertexPointer(2, GL.FLOAT, 0, 0)
    gl.glEnableClientState(GL.VERTEX_ARRAY)
    define_list(gl, 1, lambda: triangle(gl, PLUM), lambda: gl.glDrawArrays(GL.TRIANGLES, 0, 3))
    gl.glColor4fv(OLIVE)
    gl.clear()
    gl.glDrawArrays(GL.TRIANGLES, 0, 3)
    gl.glCallList(1)


@program
def a_short_colour_after_a_batch_of_long_ones(gl):
    gl.glBlendFunc(GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA)
    gl.glEnable(GL.BLEND)
    triangle(gl, None, None, None, OLIVE)
    triangle(gl, PLUM[:3], OLIVE)
    gl.glColor3f(*PLUM[:3])


@program
def a_material_in_a_list_that_should_follow_the_colour(gl):
    def shaded_triangle():
        gl.glBegin(GL.TRIANGLES)
        gl.glMaterialfv(GL.FRONT_AND_BACK, GL.DIFFUSE, PLUM)
        for corner in ((0, 0), (1, 0), (0, 1)):
            gl.glVertex2f(*corner)
        gl.glEnd()

    define_list(gl, 1, shaded_triangle)
    gl.glEnable(GL.LIGHT0)
    gl.glEnable(GL.COLOR_MATERIAL)
    gl.glCallList(1)
    gl.glMaterialfv(GL.FRONT_AND_BACK, GL.DIFFUSE, OLIVE)
    gl.glEnable(GL.LIGHTING)


@program
def another_colour_material_that_leaves_an_older_colour(gl):
    gl.glEnable(GL.COLOR_MATERIAL)
    gl.glColor4fv(PLUM)
    triangle(gl)
    gl.clear()
    gl.glColor4fv(OLIVE)
    gl.glColorMaterial(GL.FRONT_AND_BACK, GL.EMISSION)
    gl.glEnable(GL.LIGHTING)


@program
def a_material_just_before_it_follows_the_colour(gl):
    gl.glEnable(GL.LIGHT0)
    gl.glMaterialfv(GL.FRONT_AND_BACK, GL.DIFFUSE, PLUM)
    gl.clear()
    gl.glEnable(GL.COLOR_MATERIAL)
    gl.glEnable(GL.LIGHTING)


@program
def a_material_just_before_another_colour_material(gl):
    gl.glEnable(GL.COLOR_MATERIAL)
    gl.glMaterialfv(GL.FRONT_AND_BACK, GL.EMISSION, PLUM)
    gl.clear()
    gl.glColorMaterial(GL.FRONT_AND_BACK, GL.EMISSION)
    gl.glEnable(GL.LIGHTING)


@program
def a_batch_that_outlasts_a_flush(gl):
    gl.glBlendFunc(GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA)
    gl.glEnable(GL.BLEND)
    triangle(gl, None, None, None, OLIVE)
    gl.clear()
    gl.glColor3f(*OLIVE[:3])
    gl.glColor4fv(PLUM)
    triangle(gl)
    gl.glColor3f(*PLUM[:3])


@program
def a_switch_under_an_inner_push_that_a_material_takes_back(gl):
    gl.glPushAttrib(GL.LIGHTING_BIT)
    gl.glMaterialfv(GL.FRONT_AND_BACK, GL.DIFFUSE, PLUM)
    triangle(gl)
    gl.clear()
    gl.glPushAttrib(GL.COLOR_BUFFER_BIT)
    gl.glEnable(GL.LIGHTING)
    gl.glPopAttrib()
    gl.glPopAttrib()
    gl.glMaterialfv(GL.FRONT_AND_BACK, GL.DIFFUSE, OLIVE)


def hold_a_colour_at_a_pop(gl, colour, flushes):
    """Mesa takes the colour back only if the triangle is still waiting to be drawn at the pop."""
    (gl.glEnable if flushes else gl.glDisable)(GL.LINE_SMOOTH)
    gl.clear()
    gl.glPushAttrib(GL.CURRENT_BIT)
    triangle(gl)
    gl.glDisable(GL.LINE_SMOOTH)
    gl.glColor4fv(colour)
    gl.glPopAttrib()
    triangle(gl)
    gl.clear()


@program
def a_pop_that_fails_only_the_first_time(gl):
    for frame in range(4):
        hold_a_colour_at_a_pop(gl, PLUM, flushes=frame == 0)


@program
def a_pop_that_fails_each_time(gl):
    for colour in (PLUM, PLUM, PLUM, OLIVE):
        hold_a_colour_at_a_pop(gl, colour, flushes=True)


def replay_program(start, frames=3):
    gl = GlScript(SIZE, SIZE, "compat")
    start(gl)
    for _ in range(frames):
        gl.clear()
        triangle(gl)
        gl.swap()
    return assert_same_picture(gl.save("program.trace"))[0]


@pytest.mark.parametrize("name", program)
def test_the_picture_is_that_of_the_full_replay(name):
    assert replay_program(program[name])["fast_forwarded"]


@pytest.mark.parametrize("x", [0, 3])
def test_pixels_at_a_valid_or_invalid_position(x):
    def pixels_after_a_colour(gl):
        gl.glRasterPos2f(x, 0)
        triangle(gl)
        gl.clear()
        gl.glColor4fv(PLUM)
        define_list(gl, 1)
        draw_pixels(gl)

    assert replay_program(pixels_after_a_colour)["fast_forwarded"]


def test_the_frames_after_one_that_leaves_a_value_are_still_left_out():
    few, many = (replay_program(a_list_with_colours_after_a_colour, frames) for frames in (3, 30))
    assert many["calls_run"] == few["calls_run"]


def test_of_many_frames_that_leave_a_value_only_the_last_is_drawn():
    def renders_kept(frames):
        account = replay_program(lambda gl: [(hold_a_colour_at_a_pop(gl, PLUM, True), gl.swap())
                                             for _ in range(frames)])
        return [line.split(" (")[0] for line in account["explanation"] if line.startswith("a current colour")]

    assert renders_kept(20) == renders_kept(2) != []


@pytest.mark.parametrize("api", ["core", "es3"])
def test_a_constant_attribute_keeps_no_draw_where_there_is_no_immediate_mode(api):
    gl = GlScript(SIZE, SIZE, api)
    gl.program("in vec4 tint; out vec4 color; void main() { color = tint; }",
               "layout(location = 0) in vec4 corner; layout(location = 1) in vec4 constant; out vec4 tint;"
               "void main() { gl_Position = corner; tint = constant; }")
    for frame in range(10):
        gl.clear()
        gl.quad(right=0)  # In the colour that the frame before has left.
        gl.glVertexAttrib4f(1, frame * 20 / 255, 1, 0, 1)
        gl.quad(left=0)
        gl.swap()
    account, picture = assert_same_picture(gl.save("constant.trace"))
    assert [picture.getpixel((x, 0)) for x in (0, SIZE - 1)] == [(160, 255, 0), (180, 255, 0)]
    assert not any(line.startswith("a current colour") for line in account["explanation"])


def test_softpipe_rounds_at_the_same_flushes():
    gl = GlScript(SIZE, SIZE, "es3")
    gl.glBlendFunc(GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA)
    gl.glEnable(GL.BLEND)
    for _ in range(7):
        gl.clear()
        gl.swap()
    for _ in range(8):
        gl.colored_quad((0.7, 0.3, 0.9, 0.013))
        gl.swap()
    account, _ = assert_same_picture(gl.save("blend.trace"), "--env", "GALLIUM_DRIVER=softpipe")
    assert account["driver"]["renderer"] == "softpipe" and account["calls_left_out"] >= 7
