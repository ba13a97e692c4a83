"""The frame server's page, driven in Chromium against the real server."""
import pytest
from PIL import Image
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

from support.browser import Browser
from support.fault_layer import FAULT_LAYER, write_stripes
from support.frame_server import FrameServer
from support.project import Project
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


@pytest.fixture(scope="module")
def page():
    with Page() as started:
        yield started


@pytest.fixture(scope="module")
def scene_trace(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "scene.trace"
    scene().save(path)
    return path


@pytest.fixture
def server(scene_trace, page):
    """Serves the scene, with the page open on it."""
    with FrameServer(scene_trace) as started:
        page.visit(started)
        yield started
        page.settle()
        assert [error for error in page.errors() if "Failed to load resource" not in error] == []


def test_renders_stand_under_their_markers_with_their_calls(page, server):
    assert page.texts(".line .index") == ["0", "1", "2", "3", "4"]
    assert page.texts(".marker .name") == ["scene 2", f"{MARKUP} 1"]
    assert page.colours() == [RED, GREEN, BLUE]

    page.line("2").click()
    page.expect_colours([RED, RED, BLACK])
    page.expect(".call", "glDrawArrays(mode = GL_TRIANGLE_STRIP, first = 0, count = 4)")
    page.expect(".call", "glEnable(cap = GL_DEPTH_TEST)")

    page.keys("j")
    page.expect(".call", MARKUP)
    assert page.texts("img") == []
    page.keys(Keys.LEFT, Keys.LEFT)
    assert page.texts(".line .index") == ["0", "1", "4"]
    page.keys("k")
    assert page.captions() == ["After render 1"]

    page.line("scene").click()
    page.expect_fragment("frame=1&render=3&selected=2-3")
    page.holding(Keys.CONTROL, page.line("0"))
    page.expect_fragment("frame=1&render=0&selected=0,2-3")


def test_views_and_attachments(page, server):
    page.keys("k", "e")
    for view, colours in [("Only", [BLACK, GREEN, BLACK]), ("Highlight", [RED, MAGENTA, BLUE])]:
        page.click(view)
        page.expect_colours(colours)
    page.click("Overdraw")
    once, twice, also_once = page.colours()
    assert once == also_once and once.index(max(once)) == 2 and twice.index(max(twice)) == 1

    page.click("As drawn")
    Select(page.field("Attachment (a)")).select_by_value("depth")
    far, near, untouched = page.colours(LEFT, MIDDLE, (44, 32))
    assert near == BLACK and near < far < untouched == [255, 255, 255]
    Select(page.field("Attachment (a)")).select_by_value("stencil")
    assert page.colours() == [BLACK] * 3

    page.line("0").click()
    assert [option.text for option in Select(page.field("Attachment (a)")).options] == ["color0 RGBA8", "color1 RGBA8"]
    page.expect_colours([BLUE] * 3)


def test_the_address_brings_back_the_frame_and_the_selection(page, server):
    page.keys("<")
    page.expect_colours([RED, BLUE, BLUE])
    page.keys("k", "K", "h", "]")
    fragment = "frame=0&render=2&selected=2-3&view=highlight&tab=shaders"
    page.expect_fragment(fragment)

    page.keys(">")
    page.wait(lambda: page.field("Frame").get_property("value") == "1" and "frame 1" in page.driver.title)
    page.visit(server, fragment)
    assert "frame 0" in page.driver.title
    assert page.colours() == [MAGENTA, MAGENTA, BLACK]
    assert page.texts("[role=tab][aria-selected=true]") == ["Shaders"]

    page.visit(server, "frame=9&render=99&selected=x,3-99999999999&view=constructor&tab=no&against=no&pixel=a")
    assert page.colours() == [RED, GREEN, BLUE]
    assert page.texts("h2")[0].startswith("Render 4") and page.texts(".banner") == [""]


def test_a_click_on_a_pixel_gives_its_history(page, server):
    page.canvas().click()
    page.expect(".change", "255 0 0 255 → 0 255 0 255")
    assert page.texts(".change b")[-2:] == ["2", "3"]
    page.find(".change:nth-last-child(2)").click()
    page.expect_colours([RED, RED, BLACK])


def test_a_shader_is_edited_and_its_log_leads_to_the_line(page, server):
    page.tab("Shaders")
    source = page.field("Shader source").get_property("value")
    assert source.endswith(TEXTURED)

    page.type_into("Shader source", source.replace("texelFetch", "nonsense"))
    page.click("Apply")
    page.find(".log button").click()
    assert "nonsense" in page.texts(".log")[0]
    assert page.run("const area = document.activeElement;"
                    "return area.value.slice(area.selectionStart, area.selectionEnd)").startswith("void main")

    # What was typed is still there after a look at another program.
    page.keys(Keys.ESCAPE, "k")
    assert "nonsense" not in page.field("Shader source").get_property("value")
    page.keys("j")
    assert "nonsense" in page.field("Shader source").get_property("value")

    page.type_into("Shader source", source.replace("result = ", "if (gl_FragCoord.y < 16.0) discard; result = 1.0 - "))
    page.field("Shader source").send_keys(Keys.CONTROL, Keys.ENTER)
    page.expect_colours([RED, GREEN, [255, 255, 0]])
    page.expect(".cost-table", "1,024 → 768 -25%")
    page.click("Revert")
    page.expect_colours([RED, GREEN, BLUE])
    assert page.field("Shader source").get_property("value") == source

    page.tab("IR")
    page.expect(".listing", "MESA_SHADER_FRAGMENT")
    page.tab("Shaders")
    page.click("vertex")
    assert "gl_Position" in page.field("Shader source").get_property("value")


def test_experiments_are_made_compared_and_undone(page, server):
    page.keys("k", "e")
    page.tab("State")
    page.expect(".panel td", "3 × float")
    assert {"blend off", "depth", "stencil off", "cull off", "scissor off"} < set(page.texts(".pipeline summary"))
    page.type_into("color", "1 1" + Keys.ENTER)
    assert page.field("color").get_property("validationMessage") == "This takes 4 numbers."
    page.type_into("color", "0, 1, 1, 1" + Keys.ENTER)
    page.expect_colours([RED, [0, 255, 255], BLUE])
    Select(page.field("depth.func")).select_by_value("GL_GREATER")
    page.expect_colours([RED, RED, BLUE])

    page.keys(Keys.ESCAPE, "k", "s")
    page.expect_colours([BLACK, BLACK, BLUE])
    page.tab("Experiments")
    page.expect(".panel", "Switched off")
    assert page.texts(".panel > table td:first-child") == ["color = 0 1 1 1", "depth.func = GL_GREATER", "Switched off"]
    Select(page.field("Compare with (c)")).select_by_value("original")
    page.expect_colours([RED, GREEN, BLUE], place=0)

    page.keys(Keys.ESCAPE, "u")
    page.expect_colours([RED, RED, BLUE])
    page.keys("f")
    page.wait(lambda: page.colours()[0] not in (RED, BLACK))
    page.click("Undo all")
    page.expect_colours([RED, GREEN, BLUE])


def test_each_level_of_a_texture_is_shown(page, server):
    page.tab("Textures")
    page.expect(".change", "8 × 8 RGBA8, 2 levels")
    page.expect_colours([BLUE] * 3, within="aside")
    Select(page.field("Level")).select_by_value("1")
    page.expect_colours([GREEN] * 3, within="aside")
    page.click("Alpha")
    page.expect_colours([[64] * 3] * 3, within="aside")


def test_the_graph_selects(page, server):
    page.find(".graph option")
    Select(page.field("Metric (m)")).select_by_value("samples")
    assert page.texts(".line:not(.marker) .cost")[2:] == ["2,560", "1,024", "1,024"]
    plot = page.find(".plot canvas")
    third_bar = 48 * 2 + 24 - plot.size["width"] // 2
    page.actions().move_to_element_with_offset(plot, third_bar, 0).click_and_hold().move_by_offset(48, 0).release() \
        .perform()
    page.expect_fragment("frame=1&render=3&selected=2-3&metric=samples")
    page.expect(".readout", "renders 2-3 3,584")


def test_light_and_dark(page, server):
    def brightness():
        return sum(page.screenshot().getpixel((100, 800)))

    assert brightness() > 700
    page.keys("t")
    page.wait(lambda: brightness() < 150)
    page.keys("?")
    page.expect("dialog", "Undo the last experiment")


def test_a_fallback_metric_is_labelled(page, tmp_path):
    gl = GlScript(api="es3")
    gl.colored_quad((1, 0, 0, 1))
    gl.swap()
    gl.save(tmp_path / "es.trace")
    with FrameServer(tmp_path / "es.trace") as server:
        page.visit(server, "metric=samples")
        page.expect(".method", "Fallback: ")
        assert Select(page.field("Metric (m)")).first_selected_option.text.endswith("(fallback)")


def test_a_failed_case_leads_from_its_golden_to_the_draw(page, tmp_path):
    """The golden has render 3 in blue. Without the local check, the case fails by its SSIM alone."""
    golden = Image.new("RGB", (64, 64))
    for colour, left, right in (RED, 0, 24), (BLUE, 24, 40), (BLUE, 48, 64):
        golden.paste(tuple(colour), (left, 0, right, 64))
    project = Project(tmp_path)
    project.add("stripes", scene(), picture=golden, local_check=False)
    with FrameServer(project.manifest, "--case", "stripes", "--frame", 0) as server:
        page.visit(server)
        assert page.captions() == ["After render 4"] and page.texts(".verdict") == []
        page.click("To the golden")
        page.expect(".verdict", "Fails, SSIM 0.")
        assert page.captions() == ["Golden", "After render 4"]
        assert page.colours(MIDDLE, place=0) == [BLUE] and page.colours(MIDDLE) == [GREEN]
        page.keys("d")
        page.expect_colours([BLACK, [255, 231, 0], BLACK])

        page.click("Find the draw")
        page.expect("h2", "Render 3 ")
        page.expect(".change[aria-current=true]", "255 0 0 255 → 0 255 0 255")
        page.tab("State")
        page.type_into("color", "0 0 1 1" + Keys.ENTER)
        page.expect(".verdict", "Passes, SSIM 1.0")


def test_the_drivers_complaints_and_a_fallback_are_shown(page, tmp_path):
    gl = GlScript(api="core")
    for _ in range(2):
        gl.clear()
        gl.glEnable(0xdead)
        gl.colored_quad((1, 0, 0, 1))
        gl.swap()
    # The layer counts draws, so the frame's second run differs from its first.
    with FrameServer(gl.save(tmp_path / "error.trace"), "--full-replay", "--library", FAULT_LAYER,
                     "--env", "RETRACE_FAULT=tint:3") as server:
        page.visit(server)
        page.click("Fresh replays")
        page.expect(".panel", "fresh: when the frame ran again, render 1")
        page.expect(".panel pre", "GL_INVALID_ENUM")


def test_a_thousand_renders_make_few_elements(page, tmp_path):
    gl = GlScript(8, 8)
    for group in range(10):
        push(gl, f"group {group}.")
        for _ in range(100):
            gl.glClear(GL.COLOR_BUFFER_BIT)
        gl.glPopDebugGroup()
    gl.swap()
    gl.save(tmp_path / "long.trace")
    with FrameServer(tmp_path / "long.trace") as server:
        page.visit(server)
        assert page.texts(".index")[-1] == "999" and len(page.texts(".line")) < 60
        page.keys(Keys.HOME, "j" * 30)
        assert page.captions() == ["After render 30"] and page.texts(".viewer-trouble, .banner") == ["", ""]
        page.keys("/", "group 7.", Keys.ENTER)
        page.expect("nav", "100 of 1,000 renders")
        page.expect_fragment("frame=0&render=799&selected=700-799")


def test_a_crash_is_announced_and_the_driver_started_again(page, scene_trace, tmp_path):
    marker = tmp_path / "no-more-faults"
    marker.touch()
    with FrameServer(scene_trace, "--library", FAULT_LAYER, "--env", f"RETRACE_FAULT=crash:1,once:{marker}") as server:
        page.visit(server)
        marker.unlink()
        page.keys("<")
        page.expect(".banner", "The driver crashed. The next question starts it again.")
        assert "(glDrawArrays)" in page.texts(".banner pre")[0] and "SIGSEGV" in page.texts(".banner pre")[0]
        page.click("Try again")
        page.expect_colours([RED, BLUE, BLUE])
        assert page.texts(".banner") == [""]
    page.keys("k")
    page.expect(".banner", "The server has gone.")


def test_a_hang_is_announced(page, scene_trace):
    with FrameServer(scene_trace, "--library", FAULT_LAYER, "--env", "RETRACE_FAULT=hang:1", "--timeout", 1) as server:
        page.visit(server)
        page.expect(".banner", "The driver hung.")
        page.expect(".banner pre", "the time limit of 1 s ran out")


@pytest.mark.parametrize("fault, state, colours", [
    ("renumber", "Equals a full replay", [RED, GREEN, BLUE]),
    ("hang:250", "Checking the fast-forward", [RED, GREEN, BLUE]),
    ("crash:250", "Fast-forward not checked", [RED, GREEN, BLUE]),
    ("tint_from:299", "Switched to a full replay", [RED, [0, 51, 0], [0, 0, 102]])])
def test_the_header_tells_how_the_fast_forward_held_against_a_full_replay(page, fault, state, colours):
    write_stripes(frames=100, size=(64, 64))
    with FrameServer("stripes.trace", "--library", FAULT_LAYER, "--env", f"RETRACE_FAULT={fault}") as server:
        page.visit(server)
        page.expect("header .chip", state)
        page.expect_colours(colours)


def test_each_target_of_a_case_is_shown_beside_its_own_golden(page, tmp_path):
    project = Project(tmp_path)
    calls = project.add_targets("game", [tuple(RED), tuple(GREEN)])
    project.paint("game0.png", tuple(BLUE))
    with FrameServer(project.manifest, "--case", "game") as server:
        page.visit(server)
        page.expect(".verdict", "Passes")
        assert page.colours(MIDDLE, place=0) == [GREEN]
        Select(page.find("[aria-label=Target]")).select_by_visible_text(f"Target at call {calls[0]}")
        page.expect(".verdict", "Fails")
        page.settle()
        assert page.colours(MIDDLE, place=0) == [BLUE] and page.colours(MIDDLE) == [RED]
