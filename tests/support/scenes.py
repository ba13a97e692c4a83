"""Scenes in which an earlier frame reaches a later one.

What an earlier frame leaves behind is red and what the last one draws is blue. The picture must show that red, as the
full replay does. A scene is a generator: up to its `yield` it is the second of four frames, and after that the last."""
from support.fast_forward import assert_same_picture
from support.trace_writer import GL, TEXTURE_FRAGMENT, GlScript

SIZE = 32
RED, BLUE = (1, 0, 0, 1), (0, 0, 1, 1)
LEFT, RIGHT = (-1, -1, 0, 1), (0, -1, 1, 1)


class Scenes(dict):
    """By name. It is also the decorator that adds one."""

    def __call__(self, scene):
        self[scene.__name__] = scene
        return scene


def red_target(gl, **options):
    """A texture that is drawn red, and its framebuffer, which stays bound."""
    texture = gl.texture(SIZE, SIZE, bytes(SIZE * SIZE * 4))
    framebuffer = gl.framebuffer(texture, **options)
    gl.clear()
    gl.colored_quad(RED)
    return texture, framebuffer


def window(gl):
    gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
    gl.clear(*BLUE)


def show(gl, texture, fragment=TEXTURE_FRAGMENT, target=GL.TEXTURE_2D):
    window(gl)
    gl.program(fragment)
    gl.glBindTexture(target, texture)
    gl.quad()


def triangle(gl, *colours):
    """The colours stand before each corner and after the last; None leaves one out."""
    gl.glBegin(GL.TRIANGLES)
    for colour, corner in zip([*colours, *[None] * 4], ((-1, -1), (1, -1), (0, 1), None)):
        if colour:
            (gl.glColor4f if len(colour) == 4 else gl.glColor3f)(*colour)
        if corner:
            gl.glVertex2f(*corner)
    gl.glEnd()


def replay_scene(scene, may_have_errors=False):
    """Asserts that it shows red, with and without fast-forward, and returns the account of the fast-forward."""
    gl = GlScript(SIZE, SIZE, "compat")

    def dead_frame():
        window(gl)
        gl.colored_quad((0, 1, 0, 1), *RIGHT)
        gl.glUseProgram(0)
        gl.swap()
        window(gl)

    dead_frame()
    steps = scene(gl)
    next(steps)
    gl.swap()
    dead_frame()
    next(steps, None)
    gl.swap()
    account, picture = assert_same_picture(gl.save("scene.trace"), may_have_errors=may_have_errors)
    assert picture.getextrema()[0][1] > 200, "the scene shows no red"
    return account


def assert_is_followed(scene):
    account = replay_scene(scene)
    assert account["fast_forwarded"] and account["calls_left_out"] > 0
    assert not account["explanation"][0].startswith("Every call")
