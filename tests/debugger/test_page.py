"""The frame server's page, driven in Chromium against the real server."""
import pytest
from PIL import Image
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

from support.fault_layer import FAULT_LAYER, write_stripes
from support.frame_page import BLACK, BLUE, GREEN, LEFT, MAGENTA, MARKUP, MIDDLE, RED, TEXTURED, Page, push, scene
from support.frame_server import FrameServer
from support.project import Project
from support.scenes_with_lists import scene_with_lists
from support.trace_writer import GL, GlScript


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
        page.expect(".banner", "The driver crashed. The list ends with that call.")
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


def test_the_draws_of_a_display_list_are_looked_at_one_by_one(page):
    gl, textures = scene_with_lists()
    with FrameServer(gl.save("lists.trace")) as server:
        page.visit(server, "render=1")
        assert page.texts(".line .name")[-1] == "glBegin QUADS … glEnd"
        page.expect(".panel h3", "13 calls in the list")
        page.click("State of draw 1")
        page.expect(".fixed pre", "1 0 0 0\n0 1 0 0\n0 0 1 0\n1 0 0 1")
        groups = set(page.texts(".fixed summary"))
        assert {"fog off", "alpha test off", "lighting off", "texture environment 0"} < groups
        page.tab("Textures")
        page.expect(".change", f"TEXTURE_2D {textures[tuple(GREEN)]}:")
        page.expect_fragment("frame=1&render=1&draw=1&tab=textures")
        Select(page.field("Draw of the list")).select_by_value("0")
        page.expect_colours([RED] * 3, within="aside")


@pytest.mark.parametrize("change", ["frame", "experiment"])
def test_a_page_never_shows_another_tabs_picture_under_its_own_verdict(page, tmp_path, change):
    golden = Image.new("RGB", (64, 64))
    for colour, left, right in (RED, 0, 24), (GREEN, 24, 40), (BLUE, 48, 64):
        golden.paste(tuple(colour), (left, 0, right, 64))
    project = Project(tmp_path)
    project.add("stripes", scene(), picture=golden)
    with FrameServer(project.manifest, "--case", "stripes") as server:
        page.visit(server)
        page.expect(".verdict", "Passes")
        page.settle()
        first = page.driver.current_window_handle
        page.driver.switch_to.new_window("tab")
        page.resize(1440, 900)
        page.visit(server)
        page.keys(*(["<"] if change == "frame" else ["k", "s"]))
        page.expect_colours([RED, BLUE, BLUE] if change == "frame" else [RED, RED, BLACK])
        page.driver.close()
        page.driver.switch_to.window(first)

        page.keys("k", "j")
        page.expect(".banner", "Another tab or a script has changed what is served")
        page.expect_colours([RED, BLUE, BLUE] if change == "frame" else [RED, RED, BLUE])
        if change == "frame":
            assert page.field("Frame").get_property("value") == "0" and page.texts(".verdict") == []
        else:
            page.expect(".verdict", "Fails")
            page.expect("header .chip", "1 experiment")


def test_a_frame_in_which_the_driver_crashes_is_shown_up_to_that_call(page, scene_trace):
    with FrameServer(scene_trace, "--frame", 0, "--library", FAULT_LAYER, "--env", "RETRACE_FAULT=crash:3") as server:
        for _ in "opened", "reloaded":
            page.visit(server, "tab=shaders")
            page.expect(".banner pre", "(glDrawArrays): the driver crashed: its process was ended by SIGSEGV")
            assert page.texts(".line .index") == ["0", "1", "2", "3", "4"] and page.texts(".tag.bad") == ["crashes"]
            assert page.captions() == ["Before render 4"] and page.colours() == [RED, BLUE, BLACK]
            assert page.field("Shader source").get_property("value").endswith(TEXTURED)
        page.tab("Textures")
        page.expect_colours([BLUE] * 3, within="aside")
        page.keys("k", "k")
        page.expect_colours([RED, RED, BLACK])


def test_a_crash_in_the_linker_before_the_frame_leads_to_those_shaders(page, scene_trace):
    with FrameServer(scene_trace, "--library", FAULT_LAYER, "--env", "RETRACE_FAULT=crash_in:glLinkProgram") as server:
        page.visit(server, "tab=shaders")
        page.expect(".line .name", "glLinkProgram")
        assert page.field("Frame").get_property("value") == "0"
        assert page.field("Shader source").get_property("value").endswith(TEXTURED)


def test_times_come_with_their_range_and_noise_is_called_noise(page, server):
    page.tab("Shaders")
    page.field("Shader source").send_keys(Keys.CONTROL, Keys.END, Keys.NULL, "// a comment")
    page.click("Apply")
    page.expect(".cost-table tr", " → ")
    assert " to " in page.texts(".cost-table small")[0]

    # Whether real runs overlap depends on the machine's load, so the verdict is tried on given ones.
    def change(without, with_experiments):
        return page.run("""const [without, metric] = [...arguments].map((times) =>
              ({ unit: 'ns', values: [0], runs: times.map((time) => [time]) }));
            return costChange(without, metric).querySelector('b').textContent;""", without, with_experiments)

    assert change([900, 3000, 3100, 3200, 3300], [800, 810, 1000, 1100, 1200]) == "noise"
    assert change([1000, 1001, 1002, 1003, 1004], [1010, 1011, 1012, 1013, 1014]) == "noise"
    assert change([1900, 1950, 2000, 2100, 9000], [800, 810, 1000, 1100, 1200]) == "-50%"


def test_an_edited_shader_outlives_other_frames_and_reloads_and_never_passes_for_the_traces(page, server):
    def shown():
        return page.field("Shader source").get_property("value"), page.texts(".editor-status span")[0]

    page.tab("Shaders")
    source, state = shown()
    assert state == "The trace's source"
    edited = source.replace("result = ", "result = 1.0 - ")
    page.type_into("Shader source", edited)
    page.click("Apply")
    assert shown() == (edited, "Your edit, which is in force")
    page.keys(Keys.ESCAPE, "<")
    page.expect_colours([RED, BLUE, BLUE])
    assert shown() == (edited, "Your edit, which is not applied")
    page.expect_fragment("frame=0&render=4&tab=shaders")
    page.driver.refresh()
    page.settle()
    assert shown() == (edited, "Your edit, which is not applied")

    page.click("Apply")
    page.type_into("Shader source", "broken")
    page.click("Apply")
    page.click("Undo all")
    assert shown() == (source, "The trace's source")
    page.click("Bring back my edit")
    assert shown() == ("broken", "Your edit, which is not applied")


def test_one_of_several_renders_is_switched_back_on(page, server):
    page.keys("K", "K", "s", "e")
    page.expect_colours([BLACK] * 3)
    page.line("3").click()
    page.keys("s")
    page.expect_colours([BLACK, GREEN, BLACK])
    assert [each["renders"] for each in server.get("experiments")["experiments"]] == [[2, 4]]


def test_quick_clicks_and_keys_count_as_the_user_meant_them(page, server):
    page.actions().double_click(page.find("aside .bar button")).perform()
    page.expect_colours([RED, GREEN, BLACK])
    page.keys("k", "f")
    assert [each["kind"] for each in server.get("experiments")["experiments"]] == ["disable", "flat"]
    page.keys("uuu")
    page.wait(lambda: server.get("experiments")["experiments"] == [])
    page.settle()
    assert page.texts(".banner") == [""]


def test_the_whole_readout_is_in_sight_on_a_small_screen(page, server):
    page.resize(1280, 800)
    try:
        Select(page.field("Compare with (c)")).select_by_value("before")
        page.keys(Keys.ESCAPE, "d")
        height = page.find("main .viewer-stage").size["height"]
        page.actions().move_to_element(page.canvas()).perform()
        page.expect("main .viewer-readout", "Δ")
        assert page.run("""const frame = document.querySelector('main .viewer').getBoundingClientRect();
            return [...document.querySelectorAll('main .viewer-readout > span')].every((each) => {
              const box = each.getBoundingClientRect();
              return box.right <= frame.right && box.bottom <= frame.bottom;
            });""")
        assert page.find("main .viewer-stage").size["height"] == height
    finally:
        page.resize(1440, 900)
