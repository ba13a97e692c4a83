"""Replays a GlScript, and looks at its picture."""
from collections import namedtuple

from PIL import Image

from support.fast_forward import assert_same_picture
from support.fault_layer import replay

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
BACKENDS = ["DirectGLES", "DirectVulkan"]


class Shot(namedtuple("Shot", "picture account")):
    @property
    def colors(self):
        return {color for _, color in self.picture.getcolors(1 << 24)}

    def stripes(self, count):
        """The colours in the middle of so many stripes, from left to right."""
        width, height = self.picture.size
        return [self.picture.getpixel(((2 * index + 1) * width // (2 * count), height // 2)) for index in range(count)]

    @property
    def spoilers(self):
        return [(each["call"], each["text"]) for each in self.account["messages"] if each["spoils_picture"]]

    def messages(self, kind):
        return [(each["call"], each["text"]) for each in self.account["messages"] if each["kind"] == kind]


def shoot(gl, *options, call=None, quiet=True):
    """The picture of a full replay, by default at the script's last call. With `quiet`, there must be no message."""
    account = replay(gl.save("script.trace"), "--full-replay", "--call", gl.last_call if call is None else call,
                     *options)
    assert not quiet or account["messages"] == []
    with Image.open("out.png") as picture:
        return Shot(picture.convert("RGB"), account)


def last_frame(gl, *options, quiet=True):
    """The picture of the last frame, which must be the same with and without fast-forward."""
    account, picture = assert_same_picture(gl.save("script.trace"), *options, may_have_errors=not quiet)
    return Shot(picture, account)


def complaint(gl, *options):
    """The message of a replay that must end in an error of ours, and not in a crash."""
    account = replay(gl.save("script.trace"), "--full-replay", "--call", gl.last_call, *options, status=1)
    assert account["status"] == "error", account["message"]
    return account["message"]


def stripe(index, count):
    """The bounds of one of so many stripes, in clip coordinates."""
    return -1 + 2 * index / count, -1, -1 + 2 * (index + 1) / count, 1


def rgba(color):
    return [channel / 255 for channel in color] + [1]


def paint(gl, color, *bounds):
    """A rectangle in fixed-function GL; by default the whole viewport."""
    gl.glColor3ub(*color)
    return gl.glRectf(*bounds or (-1, -1, 1, 1))


def shoot_both_ways(gl, *options):
    """The last frame in a full replay, which a fast-forward must equal. Warnings are allowed, and GL errors are not."""
    shot = shoot(gl, *options, quiet=False)
    assert shot.messages("gl_error") == []
    replay("script.trace", "--fast-forward", *options)
    with Image.open("out.png") as picture:
        assert picture.convert("RGB").tobytes() == shot.picture.tobytes()
    return shot
