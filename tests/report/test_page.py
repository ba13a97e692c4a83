"""The HTML report in Chromium, opened from a file."""
import io
import random
import shutil
from base64 import b64decode
from pathlib import Path

import pytest
from PIL import Image
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys

from support.browser import Browser
from support.fault_layer import FAULT_LAYER
from support.outputs import TRICKY, write_files, write_row
from support.programs import retrace
from support.project import Project, run_printed, square_trace

BLUE, RED, GREEN = (20, 40, 200), (220, 30, 10), (10, 160, 60)
PATCH_YELLOW, CROP_CYAN = (255, 214, 10), (56, 213, 255)
PATCH = {"x": 24, "y": 16, "width": 16, "height": 16}
REPEAT = "retrace run cases.yaml --case 'menu' --backend DirectVulkan"


def frame(patch_colour=BLUE):
    picture = Image.new("RGB", (64, 48), BLUE)
    picture.paste(patch_colour, (24, 16, 40, 32))
    return picture


def write_run(output):
    alike = {"golden": frame(), "actual": frame()}
    for case in ("aquarium", "menu", "sky", "water"):
        for backend in ("DirectGLES", "DirectVulkan"):
            write_row(output, case, backend, pictures=alike, labels=["outdoor"] if case == "sky" else [])
    write_row(output, "menu", "DirectGLES", "verify", pictures=alike, known_messages={"VUID-07476": 2240})
    write_row(output, "menu", "DirectVulkan", status="fail", message="1 patch of wrong pixels", ssim=0.9899999,
              regions=[PATCH], gate={"crop": {"x": 4, "y": 4}, "ignore": [{"x": 50, "y": 8, "width": 8, "height": 8}]},
              pictures={"golden": frame(), "actual": frame(RED), "diff": frame(GREEN)}, log="MESA: last words\n",
              renderer="zink (lavapipe)", api="OpenGL 4.6 core", call=4711,
              fast_forwarded=True, calls_run=1200, calls_left_out=34000,
              messages=[{"kind": "gl_error", "call": 12, "function": "glTexImage2D", "text": "bad enum", "count": 3}],
              commands={"repeat": REPEAT, "approve": "retrace approve results"})
    write_row(output, "water", status="crash", message="call 7 (glClear): SIGSEGV", ssim=None)
    for stale in (output / "water/DirectGLES").glob("*.png"):
        stale.unlink()
    flake = write_row(output, "sky", "DirectVulkan", status="flake", labels=["outdoor"], pictures=alike,
                      attempts=[{"status": "fail", "message": "the first try differed", "ssim": 0.5}])
    write_files(flake / "attempt-1", log="first log", pictures={"actual": frame(GREEN)})
    write_row(output, "piglit/gears.trace", folder="piglit_gears.trace", ssim=None, pictures={"actual": frame()},
              status="fail", expected_checksum="a" * 32, actual_checksum="b" * 32)


@pytest.fixture(scope="module")
def browser():
    with Browser() as started:
        yield started


@pytest.fixture(scope="module")
def moved_report(tmp_path_factory):
    """The page alone, in another folder, after the results are gone."""
    output = tmp_path_factory.mktemp("output")
    write_run(output)
    retrace("report", output, status=1)
    moved = shutil.move(output / "report.html", tmp_path_factory.mktemp("artifact") / "moved #1.html")
    shutil.rmtree(output)
    return moved


@pytest.fixture
def page(browser, moved_report):
    browser.open(moved_report.as_uri())
    browser.wait_for_pictures()
    yield browser
    assert browser.errors() == []


def open_report(browser, *arguments, status):
    retrace("report", "output", "-o", "report.html", "--quiet", *arguments, status=status)
    browser.open(Path("report.html").resolve().as_uri())
    browser.wait_for_pictures()


def selected(page):
    page.wait_for_pictures()
    return page.find(".cell[aria-current=true]").get_attribute("title").split(": ")[0].removeprefix("retrace.")


def select(page, name):
    page.find(f".cell[title^='retrace.{name}: ']").click()
    page.wait_for_pictures()


def cases(page):
    return page.texts(".matrix tbody th")


def canvases(page):
    addresses = page.run("return [...document.querySelectorAll('canvas')].map((canvas) => canvas.toDataURL())")
    return [Image.open(io.BytesIO(b64decode(address.split(",")[1]))).convert("RGB") for address in addresses]


def middle(canvas, offset=0):
    return canvas.getpixel((canvas.width // 2 + offset, canvas.height // 2))


def colours(canvas):
    return {colour for _, colour in canvas.getcolors(1 << 24)}


def shows(canvas, wanted):
    """Lines are smoothed, so a near colour counts."""
    return any(max(abs(a - b) for a, b in zip(colour, wanted)) < 70 for colour in colours(canvas))


def readout(page):
    return [" ".join(text.split()) for text in page.texts(".viewer-readout > span")]


def test_the_matrix_has_failures_first_and_opens_on_one(page):
    assert page.texts(".verdict") == ["3 of 10 rows failed"]
    assert cases(page) == ["menu", "piglit/gears.trace", "water", "sky", "aquarium"]
    assert page.texts(".matrix thead th") == ["Case", "DirectGLES", "DirectVulkan", "monolith", "verify", "monolith"]
    assert page.texts(".matrix tbody td")[:9] == ["pass", "pass", "fail", "fail", "", "", "crash", "", "pass"]
    assert selected(page) == "menu.DirectVulkan"
    assert page.run("return performance.getEntriesByType('resource').length") == 0


def test_the_details_tell_the_score_the_driver_the_log_and_the_commands(page):
    page.wait(lambda: page.texts(".log") == ["MESA: last words\n"])
    text = page.texts(".details")[0]
    for fact in ("1 patch of wrong pixels", "0.989999 needs 0.99", "4711", "1,200 calls run, 34,000 left out",
                 "zink (lavapipe)", "OpenGL 4.6 core", "gl error12 glTexImage2D3bad enum"):
        assert fact in text
    assert page.texts(".command code") == [REPEAT, "retrace approve results"]
    page.click("Copy")
    page.wait(lambda: "Copied" in page.texts(".command button"))
    page.wait(lambda: page.texts(".command button") == ["Copy", "Copy"])
    page.press("/")
    page.actions().key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
    page.wait(lambda: page.find("input").get_property("value") == REPEAT)


def test_rows_without_a_golden_or_a_picture(page):
    select(page, "piglit/gears.trace.DirectGLES")
    assert page.texts(".scores dd")[:2] == ["b" * 32, "a" * 32]
    assert page.texts("figcaption b") == ["Actual"]
    select(page, "water.DirectGLES")
    assert page.texts(".message") == ["call 7 (glClear): SIGSEGV"] and page.texts(".viewer") == []
    select(page, "menu.DirectGLES.verify")
    assert "known2,240VUID-07476" in page.texts(".details")[0]


def test_each_attempt_has_its_pictures_and_log(page):
    select(page, "sky.DirectVulkan")
    page.click("Attempt 1: fail")
    page.wait_for_pictures()
    assert [middle(canvas) for canvas in canvases(page)] == [BLUE, GREEN]
    assert page.texts(".message") == ["the first try differed"]
    page.wait(lambda: page.texts(".log") == ["first log"])
    page.click("Attempt 2: flake")
    page.wait_for_pictures()
    assert [middle(canvas) for canvas in canvases(page)] == [BLUE, BLUE]


def test_filter_and_search(page):
    page.click("1 crash")
    assert cases(page) == ["water"] and selected(page) == "water.DirectGLES"
    page.press(Keys.ESCAPE, "f")
    assert cases(page) == ["menu", "piglit/gears.trace", "water"]
    for words, found in (("OUTDOOR vulkan", ["sky"]), ("glteximage", ["menu"]), ("sigsegv", ["water"]), ("tjk", [])):
        page.press(Keys.ESCAPE, "/", words)
        assert cases(page) == found
    assert page.texts(".nothing") == ["No row matches."]
    page.press(Keys.ESCAPE)
    assert len(cases(page)) == 5


def test_the_keyboard_moves_through_the_matrix(page):
    for key, reached in (("]", "piglit/gears.trace.DirectGLES"), ("]", "water.DirectGLES"), ("j", "water.DirectVulkan"),
                         (Keys.UP, "menu.DirectVulkan"), (Keys.LEFT, "menu.DirectGLES.verify"),
                         ("k", "menu.DirectGLES"), ("[", "menu.DirectGLES")):
        page.press(key)
        assert selected(page) == reached
    page.press("w")
    assert cases(page) == []
    page.press("?")
    assert "Next and previous patch" in page.texts("dialog")[0]


def test_the_address_names_the_selected_row(page):
    select(page, "sky.DirectVulkan")
    page.open(page.driver.current_url)
    assert selected(page) == "sky.DirectVulkan"


def test_side_by_side_has_the_diff_and_the_ssim_map(page):
    assert page.texts("figcaption b") == ["Golden", "Actual", "Diff", "SSIM map"]
    assert [middle(canvas) for canvas in canvases(page)[:3]] == [BLUE, RED, GREEN]
    page.press("o", "5")
    (ssim_map,) = canvases(page)
    assert sum(middle(ssim_map)) > 300 and sum(middle(ssim_map, ssim_map.height // 2)) < 30


def test_the_flip_and_the_slider(page):
    for colour in (RED, BLUE, RED):
        page.press("x")
        assert [middle(canvas) for canvas in canvases(page)] == [colour]
    page.click("Slider")
    assert [middle(canvases(page)[0], offset) for offset in (-20, 20)] == [BLUE, RED]
    page.actions().drag_and_drop_by_offset(page.find(".viewer-divider"), 40, 0).perform()
    assert [middle(canvases(page)[0], offset) for offset in (20, 60)] == [BLUE, RED]
    page.press(",", ",")
    assert middle(canvases(page)[0], -20) == RED


def test_the_crop_and_the_patches_are_drawn_in(page):
    assert all(shows(canvases(page)[0], colour) for colour in (PATCH_YELLOW, CROP_CYAN))
    page.press("o")
    assert not any(shows(canvases(page)[0], colour) for colour in (PATCH_YELLOW, CROP_CYAN))


def test_pixel_values_by_pointer_and_by_key(page):
    page.press("o", "3")
    canvas = page.find("canvas")
    page.actions().move_to_element_with_offset(canvas, 4, 4).click().perform()
    assert readout(page) == ["32, 24", "Golden 20 40 200", "Actual 220 30 10", "Δ +200 -10 -190"]
    page.actions().key_down(Keys.SHIFT).send_keys(Keys.RIGHT).key_up(Keys.SHIFT).send_keys(Keys.UP).perform()
    assert readout(page) == ["42, 23", "Golden 20 40 200", "Actual 20 40 200", "Δ 0 0 0"]

    page.press("n")
    assert readout(page)[0] == "24, 16" and "Patch 1 of 1" in page.texts("button")
    page.press("z")
    assert page.texts(".viewer-zoom") == ["4800%"]
    (zoomed,) = canvases(page)
    x, y = zoomed.width // 2, zoomed.height // 2
    assert shows(zoomed.crop((x - 18, y - 18, x + 18, y + 18)), (255, 255, 255)), "the values are not in the pixel"


def test_dragging_pans_and_the_wheel_zooms(page):
    page.press("o", "3", "z")
    canvas = page.find("canvas")
    page.actions().drag_and_drop_by_offset(canvas, -96, -48).move_to_element(canvas).click().perform()
    assert readout(page)[0] == "34, 25"
    page.actions().scroll_from_origin(ScrollOrigin.from_element(canvas), 0, 240).perform()
    page.wait(lambda: page.texts(".viewer-zoom") == ["2400%"])
    select(page, "menu.DirectGLES")
    assert page.texts(".viewer-zoom") == ["2400%"]
    select(page, "sky.DirectGLES")
    assert page.texts(".viewer-zoom") != ["2400%"]


def test_the_focus_moves_to_the_picture_and_back(page):
    page.press("v", Keys.DOWN)
    assert readout(page)[0] == "32, 25" and selected(page) == "menu.DirectVulkan"
    page.press("v", Keys.DOWN)
    assert selected(page) == "water.DirectVulkan"


def test_light_and_dark_follow_the_system_and_a_key(page):
    def is_dark():
        return sum(page.screenshot().getpixel((4, 880))) < 200

    assert not is_dark()
    try:
        page.prefer_scheme("dark")
        assert is_dark()
        page.press("t")
        assert not is_dark()
    finally:
        page.prefer_scheme("light")


def test_users_text_stays_text(browser):
    write_row(Path("output"), TRICKY, TRICKY[9:], folder="tricky", status="fail", message=TRICKY, renderer=TRICKY,
              log="<!--<script>" + TRICKY, labels=[TRICKY], commands={"repeat": TRICKY}, pictures={"actual": frame()},
              messages=[{"kind": "compile_log", "text": "<!--<script>" + TRICKY}])
    open_report(browser, "--title", "</title>" + TRICKY, status=1)
    browser.wait(lambda: browser.texts(".log") == ["<!--<script>" + TRICKY])
    assert cases(browser) == browser.texts(".message") == browser.texts(".command code") == [TRICKY]
    assert browser.texts("td pre") == ["<!--<script>" + TRICKY]
    assert browser.driver.title.startswith("</title>" + TRICKY)
    assert browser.run("return document.images.length") == 0 and browser.errors() == []


def test_values_are_those_that_were_compared_whatever_the_file_says_of_alpha(browser):
    clear = frame().convert("RGBA")
    clear.putalpha(0)
    row = write_row(Path("output"), "menu", pictures={"golden": clear})
    frame().save(row / "actual.png", transparency=BLUE)
    open_report(browser, status=0)
    browser.press("z")
    assert readout(browser)[1:3] == ["Golden 20 40 200", "Actual 20 40 200"]


def test_a_damaged_picture_is_named_and_the_others_are_shown(browser):
    row = write_row(Path("output"), "menu", status="fail", pictures={"actual": frame(RED), "diff": frame()})
    (row / "golden.png").write_text("no picture")
    open_report(browser, status=1)
    assert browser.texts("figcaption b") == ["Actual", "Diff"]
    assert "Golden cannot be shown: output/menu/DirectGLES/golden.png" in browser.texts(".viewer-trouble")[0]


def test_what_exceeds_the_limit_goes_beside_the_page_and_failures_go_in_first(browser):
    def noise(seed):
        return Image.frombytes("RGB", (450, 450), random.Random(seed).randbytes(450 * 450 * 3))

    write_row(Path("output"), "a-passing", pictures={"actual": noise(1)})
    write_row(Path("output"), "z-failing", status="fail", pictures={"actual": noise(2)})
    open_report(browser, "--embed-limit", "1", status=1)
    browser.press("j")
    browser.wait_for_pictures()
    browser.press("z")
    assert readout(browser)[1] == "Actual {} {} {}".format(*noise(1).getpixel((225, 225)))

    Path("report.files").rename("aside")
    browser.open(Path("report.html").resolve().as_uri())
    assert selected(browser) == "z-failing.DirectGLES" and browser.texts("figcaption b") == ["Actual"]
    select(browser, "a-passing.DirectGLES")
    assert "report.files beside this page" in browser.texts(".viewer-trouble")[0]
    assert "ERR_FILE_NOT_FOUND" in browser.wait(browser.errors)[0]

    Path("aside").rename("report.files")
    retrace("report", "output", "-o", "report.html", status=1)
    assert not Path("report.files").exists()


def test_a_thousand_rows_share_their_pictures_and_draw_only_the_selected_ones(browser):
    first = write_row(Path("output"), "case999", "DirectVulkan", status="fail", pictures={"actual": frame(RED)})
    for number in range(999):
        row = write_row(Path("output"), f"case{number // 2}", ("DirectGLES", "DirectVulkan")[number % 2])
        shutil.copy(first / "actual.png", row)
    open_report(browser, status=1)
    assert Path("report.html").read_text().count("data:image/png") == 1
    assert len(browser.texts(".cell")) == 1000 and selected(browser) == "case999.DirectVulkan"
    assert len(canvases(browser)) == 1
    browser.press("/", "case321")
    assert cases(browser) == ["case321"]


def open_run(browser, project, *arguments, fault, status=1):
    project.run("--library", FAULT_LAYER, *arguments, env={"RETRACE_FAULT": fault}, status=status)
    project.output.rename("output")
    open_report(browser, status=status)


def middles(page):
    page.wait_for_pictures()
    return [middle(canvas) for canvas in canvases(page)]


def test_each_target_has_its_pictures_its_score_its_commands_and_its_link(browser):
    project = Project("project")
    calls = project.add_targets("game", [RED, GREEN, BLUE])
    open_run(browser, project, fault="drop:2")
    assert browser.texts(".targets button") == [f"Call {calls[0]}: pass", f"Call {calls[1]}: fail",
                                                f"Call {calls[2]}: pass"]
    assert middles(browser)[:2] == [GREEN, (0, 0, 0)] and "1 patch" in browser.texts(".scores b.bad")
    browser.click(f"Call {calls[0]}: pass")
    assert middles(browser) == [RED, RED] and browser.texts(".scores b.good") == ["1.000000", "no patch"]
    assert [f"--call {calls[0]}" in line for line in browser.texts(".command code")] == [False, True]
    browser.press("}", "}", "}")
    browser.open(browser.driver.current_url)
    assert middles(browser) == [BLUE, BLUE] and browser.texts(".badge") == ["fail"] and browser.errors() == []


def test_replays_that_disagree_are_shown_side_by_side_and_nothing_is_green(browser):
    project = Project("project")
    project.add("game", square_trace(RED, frames=2), picture=RED, fast_forward=True)
    open_run(browser, project, fault="drop:1")
    assert browser.texts("figcaption b") == ["Actual", "Second", "Diff", "Golden"]
    assert middles(browser)[:2] == [RED, (0, 0, 0)]
    assert browser.texts(".scores b.bad") == ["disagree"] and browser.texts(".scores b.good") == []


def test_the_failed_attempt_of_a_flake_keeps_its_patch(browser):
    project = Project("project")
    project.add("game", square_trace(RED), picture=RED)
    open_run(browser, project, "--retries", 1, fault=f"drop:1,once:{Path.cwd()}/once", status=0)
    browser.click("Attempt 1: fail")
    browser.wait_for_pictures()
    assert "1 patch" in browser.texts(".scores b.bad") and shows(canvases(browser)[1], PATCH_YELLOW)


def test_a_link_to_a_row_that_is_not_there_opens_no_other(page, moved_report):
    address = moved_report.as_uri() + "#row=retrace.gone.DirectGLES"
    page.open(address)
    assert "retrace.gone.DirectGLES, which this report does not have" in page.texts(".details")[0]
    assert page.texts(".command") == page.texts(".cell[aria-current=true]") == [] and page.driver.current_url == address
    page.press("j")
    assert selected(page) == "menu.DirectGLES"


def test_the_row_in_the_details_is_never_a_hidden_one(page):
    page.press("/", "tjk")
    assert page.texts(".above, .pictures, .below section") == ["No row is selected."]
    page.press(Keys.ESCAPE, "/", "water", Keys.ENTER)
    page.run("location.hash = 'row=retrace.sky.DirectGLES'")
    page.wait(lambda: "sky" in cases(page))
    assert selected(page) == "sky.DirectGLES"


def test_search_prefers_a_whole_name_and_starts_afresh(browser):
    for number in range(60, 0, -1):
        write_row(Path("output"), f"game-{number}", status="fail" if number == 10 else "pass", labels=["retrace"])
    write_row(Path("output"), "gears.trace")
    open_report(browser, status=1)
    browser.press("/", "game-1", Keys.ENTER)
    assert selected(browser) == "game-1.DirectGLES" and "game-10" in cases(browser)
    browser.press("/", "trace", Keys.ENTER)
    assert cases(browser) == ["gears.trace"]
    browser.press(Keys.ESCAPE)
    assert browser.run("return document.querySelector('[aria-current=true]').getBoundingClientRect().bottom") <= 900


def test_long_names_are_not_cut(browser):
    names = [f"minecraft-1.21.4-fabric-sodium-iris-complementary-{ending}" for ending in ("day", "night")]
    for name in names:
        write_row(Path("output"), name)
    open_report(browser, status=0)
    assert cases(browser) == names
    assert browser.run("return [...document.querySelectorAll('.matrix tbody th, .matrix tbody th *, .matrix')]"
                       ".every((each) => each.scrollWidth <= each.clientWidth)")


def offered(page, purpose):
    return [line for line in page.texts(".command code") if f"retrace {purpose} " in line]


def test_bisect_is_offered_only_where_it_can_find_the_fault(browser):
    project = Project("project")
    project.settings["lanes"] = {"mine": {"env": {"SOMETHING": "1"}}}
    project.add("wrong", lanes=["mine"])
    project.add("noisy", verify=True, env={"RETRACE_FAULT": "error:1"})
    open_run(browser, project, fault="drop:1")
    select(browser, "noisy.DirectGLES.verify")
    assert browser.texts(".badge") == ["fail"] and offered(browser, "serve") and not offered(browser, "bisect")
    select(browser, "wrong.DirectGLES.mine")
    assert "glDraw" in run_printed(*offered(browser, "bisect"), env={"RETRACE_FAULT": "drop:1"}, status=1).stdout


def test_a_row_without_a_result_says_so_and_has_a_command_that_works_from_the_checkout(browser):
    project = Project("output")
    project.add("square")
    retrace("run", "cases.yaml", "--output", ".", cwd="output")
    shutil.rmtree("output/square")
    open_report(browser, "--relative-to", "output", status=1)
    assert browser.texts(".badge, .cell, .chip") == ["1 no result", "none", "no result"]
    assert "--output . " in offered(browser, "run")[0] + " "
    run_printed(*offered(browser, "run"), cwd="output")
    retrace("report", "output")
