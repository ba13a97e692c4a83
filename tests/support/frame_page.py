"""The frame server's page in Chromium, and a scene to show on it."""
from selenium.webdriver.common.keys import Keys

from support.browser import Browser
from support.trace_writer import GL, GlScript

RED, GREEN, BLUE, BLACK, MAGENTA = [255, 0, 0], [0, 255, 0], [0, 0, 255], [0, 0, 0], [255, 0, 255]
MARKUP = "<img src=x onerror=alert(1)></script>"
LEFT, MIDDLE, RIGHT = (8, 32), (32, 32), (56, 32)
TEXTURED = f"""// {MARKUP}
uniform sampler2D picture;
out vec4 result;
void main() {{ result = texelFetch(picture, ivec2(0), 0); }}
"""


def push(gl, name):
    gl.glPushDebugGroup(GL.DEBUG_SOURCE_APPLICATION, 0, -1, name)


def scene():
    """Renders: 0 clears a texture to blue, 1 clears the window, 2 is red on the left and in the middle, 3 is green in
    the middle, and 4 shows the texture on the right. In the first of the two frames, render 3 is blue."""
    gl = GlScript(64, 64, api="core")
    texture = gl.texture(8, 8)
    gl.glTexImage2D(GL.TEXTURE_2D, 1, GL.RGBA8, 4, 4, 0, GL.RGBA, GL.UNSIGNED_BYTE, bytes(GREEN + [64]) * 16)
    framebuffer = gl.framebuffer(texture, gl.texture(8, 8))
    textured = gl.program(TEXTURED)
    for middle in [(0, 0, 1, 1), (0, 1, 0, 1)]:
        gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
        gl.clear(0, 0, 1)
        gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
        gl.clear()
        gl.glEnable(GL.DEPTH_TEST)
        push(gl, "scene")
        gl.colored_quad((1, 0, 0, 1), -1, -1, 0.25, 1, depth=0.5)
        push(gl, MARKUP)
        gl.colored_quad(middle, -0.25, -1, 0.25, 1)
        gl.glPopDebugGroup()
        gl.glPopDebugGroup()
        gl.glUseProgram(textured)
        gl.glBindTexture(GL.TEXTURE_2D, texture)
        gl.quad(0.5, -1, 1, 1)
        gl.swap()
    return gl


class Page(Browser):
    def visit(self, server, fragment=""):
        self.errors()
        self.open(f"{server.address}#{fragment}")
        self.settle()

    def settle(self):
        """Waits until the page shows all answers. Some part of it is busy from a question until its last follow-up."""
        self.driver.execute_async_script("""const done = arguments[0];
            const look = (wasCalm) => requestAnimationFrame(() => {
              const isCalm = !document.querySelector('[aria-busy=true]');
              isCalm && wasCalm ? done() : look(isCalm);
            });
            look(false);""")

    def click(self, label):
        """An answer may replace the button, so none must be on its way."""
        self.settle()
        super().click(label)
        self.settle()

    def expect(self, selector, text):
        """Waits until the text is part of such an element."""
        self.wait(lambda: any(text in each for each in self.texts(selector)))

    def keys(self, *keys):
        self.press(*keys)
        self.settle()

    def holding(self, key, target):
        self.actions().key_down(key).click(target).key_up(key).perform()

    def tab(self, title):
        self.click(title)
        assert self.texts("[role=tab][aria-selected=true]") == [title]

    def field(self, name):
        self.settle()
        return self.find(f'[aria-label="{name}"]')

    def line(self, text):
        self.settle()
        return self.run("return [...document.querySelectorAll('.line')]"
                        ".find((each) => each.querySelector('.index, .name').firstChild.data === arguments[0])", text)

    def type_into(self, name, text):
        self.field(name).send_keys(Keys.CONTROL, "a", Keys.NULL, text)

    def captions(self):
        return self.texts("main figcaption b")

    def canvas(self, place=-1, within="main"):
        return self.run("return [...document.querySelectorAll(arguments[0])].at(arguments[1])",
                        f"{within} .viewer canvas", place)

    def colours(self, *pixels, **which):
        """What a fitted, square picture shows on the screen at these pixels out of 64 by 64."""
        self.settle()
        return self.run("""const [canvas, pixels] = arguments;
            const side = Math.min(canvas.width, canvas.height);
            const place = (pixel, length) => length / 2 + (pixel - 31.5) * side / 64;
            return pixels.map(([x, y]) => [...canvas.getContext('2d')
              .getImageData(place(x, canvas.width), place(y, canvas.height), 1, 1).data].slice(0, 3));""",
                        self.canvas(**which), pixels or [LEFT, MIDDLE, RIGHT])

    def expect_colours(self, colours, **which):
        self.wait(lambda: self.colours(**which) == colours)

    def expect_fragment(self, fragment):
        self.wait(lambda: self.run("return location.hash") == f"#{fragment}")
