"""State that a primitive, a stack or a display list leaves behind. See support/scenes.py."""
import pytest

from support.fast_forward import assert_same_picture
from support.scenes import BLUE, RED, Scenes, assert_is_followed, triangle, window
from support.trace_writer import GL, GlScript, floats

scene = Scenes()


@scene
def a_colour_left_by_a_primitive(gl):
    gl.glUseProgram(0)
    gl.glBegin(GL.POINTS)
    gl.glVertex2f(0, 0)
    gl.glColor3f(1, 0, 0)
    gl.glEnd()
    yield
    gl.glPushAttrib(GL.CURRENT_BIT)
    gl.glColor3f(0, 1, 0)
    triangle(gl)
    gl.glPopAttrib()
    window(gl)
    triangle(gl)


@scene
def a_colour_that_a_pop_brings_back(gl):
    gl.glColor3f(1, 0, 0)
    gl.glPushAttrib(GL.CURRENT_BIT)
    gl.glColor3f(0, 1, 0)
    triangle(gl)
    gl.glPopAttrib()
    yield
    triangle(gl)


@scene
def state_left_by_nested_display_lists(gl):
    texture = gl.texture(1, 1, b"\xff\0\0\xff")
    gl.glBindTexture(GL.TEXTURE_2D, 0)
    gl.glNewList(11, GL.COMPILE)
    triangle(gl)
    gl.glBindTexture(GL.TEXTURE_2D, texture)
    gl.glEnable(GL.TEXTURE_2D)
    gl.glScalef(0.5, 0.5, 1)
    gl.glEndList()
    gl.glNewList(2, GL.COMPILE)
    gl.glCallLists(1, GL.UNSIGNED_BYTE, b"\1")
    gl.glEndList()
    gl.glListBase(10)
    gl.glCallList(2)
    yield
    triangle(gl)


@scene
def a_list_holds_the_vertices_of_its_making(gl):
    gl.glBindVertexArray(0)
    buffer = gl.buffer(GL.ARRAY_BUFFER, floats(-1, -1, 1, -1, 0, 1))
    gl.glVertexPointer(2, GL.FLOAT, 0, 0)
    gl.glEnableClientState(GL.VERTEX_ARRAY)
    gl.glNewList(1, GL.COMPILE)
    gl.glDrawArrays(GL.TRIANGLES, 0, 3)
    gl.glEndList()
    gl.glNamedBufferData(buffer, 24, bytes(24), GL.STATIC_DRAW)
    yield
    gl.glColor3f(1, 0, 0)
    gl.glCallList(1)


@scene
def a_material_keeps_the_colour_that_it_followed(gl):
    gl.glColorMaterial(GL.FRONT, GL.EMISSION)
    gl.glEnable(GL.COLOR_MATERIAL)
    gl.glColor3f(1, 0, 0)
    gl.glDisable(GL.COLOR_MATERIAL)
    yield
    gl.glColor3f(0, 0, 1)
    gl.glEnable(GL.LIGHTING)
    triangle(gl)


@scene
def a_raster_position_moved_by_a_bitmap(gl):
    gl.glColor3f(1, 0, 0)
    gl.glRasterPos2f(-1, -1)
    gl.glBitmap(0, 0, 0, 0, 4, 4, None)
    gl.glColor3f(0, 0, 1)
    yield
    gl.glBitmap(8, 1, 0, 0, 0, 0, b"\xff" * 4)


@scene
def a_material_that_follows_a_colour_from_a_list(gl):
    gl.glNewList(1, GL.COMPILE)
    gl.glColor3f(1, 0, 0)
    triangle(gl)
    gl.glEndList()
    for part, set_color in ((GL.EMISSION, lambda: gl.glCallList(1)), (GL.DIFFUSE, lambda: gl.glColor3f(0, 0, 1))):
        gl.glColorMaterial(GL.FRONT, part)
        set_color()
        gl.glEnable(GL.COLOR_MATERIAL)
        gl.glDisable(GL.COLOR_MATERIAL)
    yield
    gl.glEnable(GL.LIGHTING)
    triangle(gl)


@scene
def a_material_that_a_dead_draw_delivers(gl):
    gl.glMaterialfv(GL.FRONT, GL.AMBIENT, [0, 0, 0, 1])
    gl.glColor3f(1, 0, 0)
    triangle(gl)
    gl.glLightModelfv(GL.LIGHT_MODEL_AMBIENT, [1, 1, 1, 1])
    gl.glEnable(GL.COLOR_MATERIAL)
    yield
    gl.glEnable(GL.LIGHTING)
    triangle(gl)


@scene
def a_material_that_a_pop_brings_back(gl):
    gl.glMaterialfv(GL.FRONT, GL.EMISSION, RED)
    for color in (None, BLUE):
        gl.glPushAttrib(GL.LIGHTING_BIT)
        if color:
            gl.glMaterialfv(GL.FRONT, GL.EMISSION, color)
            triangle(gl)
        gl.glPopAttrib()
    yield
    gl.glEnable(GL.LIGHTING)
    triangle(gl)


@scene
def a_following_material_that_a_pop_brings_back(gl):
    gl.glColor3f(1, 0, 0)
    gl.glLightModelfv(GL.LIGHT_MODEL_AMBIENT, [1, 1, 1, 1])
    gl.glNewList(1, GL.COMPILE_AND_EXECUTE)
    gl.glEnable(GL.LIGHTING)
    gl.glEndList()
    gl.glNewList(2, GL.COMPILE)
    gl.glPushAttrib(GL.ALL_ATTRIB_BITS)
    gl.glEnable(GL.LIGHTING)
    gl.glColor4fv(BLUE)
    triangle(gl)
    gl.glPopAttrib()
    gl.glEndList()
    gl.glEnable(GL.COLOR_MATERIAL)
    gl.glDisable(GL.LIGHTING)
    gl.glCallList(2)
    gl.glEnable(GL.LIGHTING)
    yield
    triangle(gl)


@scene
def a_colour_that_a_dead_draw_delivers(gl):
    gl.glLightModelfv(GL.LIGHT_MODEL_AMBIENT, [1, 1, 1, 1])
    gl.glEnable(GL.COLOR_MATERIAL)
    gl.glEnable(GL.LIGHTING)
    gl.glColor3f(1, 0, 0)
    triangle(gl)
    gl.glColorMaterial(GL.FRONT_AND_BACK, GL.SPECULAR)
    yield
    triangle(gl)


@scene
def a_light_placed_by_an_old_matrix(gl):
    gl.glLightfv(GL.LIGHT0, GL.DIFFUSE, RED)
    gl.glRotatef(180, 0, 1, 0)
    gl.glLightfv(GL.LIGHT0, GL.POSITION, [0, 0, -1, 0])
    gl.glLoadIdentity()
    yield
    gl.glEnable(GL.LIGHTING)
    gl.glEnable(GL.LIGHT0)
    triangle(gl)


@scene
def one_element_of_a_uniform_array(gl):
    program = gl.program("uniform vec4 colors[2]; out vec4 result; void main() { result = colors[0] + colors[1]; }")
    gl.glUniform4fv(gl.location(program, "colors"), 2, [*BLUE, *RED])
    yield
    gl.glUseProgram(program)
    gl.glUniform4fv(gl.location(program, "colors"), 1, BLUE)
    gl.quad()


@pytest.mark.parametrize("name", scene)
def test_an_earlier_frame_shows(name):
    assert_is_followed(scene[name])


def test_a_colour_that_mesa_lets_through_two_pops():
    gl = GlScript(32, 32, "compat")
    gl.glPushAttrib(GL.CURRENT_BIT)
    gl.glPushAttrib(GL.ENABLE_BIT)
    gl.glColor3f(1, 0, 0)
    triangle(gl)
    gl.glPopAttrib()
    gl.glPopAttrib()
    gl.swap()
    for _ in range(2):
        window(gl)
        triangle(gl)
        gl.swap()
    assert assert_same_picture(gl.save("scene.trace"))[0]["calls_left_out"] > 0
