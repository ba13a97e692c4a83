"""A comparison, and the changes since a baseline, in the terminal, in Markdown and in Chromium."""
import re
from pathlib import Path

import pytest

from support.browser import Browser
from support.comparison import OUTPUT, compare, gpu
from support.fault_layer import FAULT_LAYER, write_stripes
from support.outputs import TRICKY, write_row
from support.programs import retrace, run
from support.project import BLUE, RED, Project, square_picture


@pytest.fixture(scope="module")
def browser():
    with Browser() as started:
        yield started


def tables(text):
    """The terminal's, by title, without their headings."""
    return {title: [re.split(r"  +", line.strip()) for line in lines.splitlines()[1:]]
            for title, lines in re.findall(r"^(\w.*)\n((?:  .*\n)+)", text, re.MULTILINE)}


def test_a_comparison_shows_its_pictures_and_its_speed(browser):
    write_stripes()
    text = compare("stripes.trace", gpu(1000), gpu(1250) + ",edit:color; }=color.grba; }", status=1).stdout
    line = tables(text)["Time of the target frame"][0]
    assert line[:3] + line[5:8] == ["stripes.trace DirectGLES", "slower", "+25.0%", "1.000 ms", "1.250 ms", "gpu"]
    markdown = run("cmark-gfm", "-e", "table", OUTPUT / "summary.md").stdout
    assert "<td>+25.0%</td>" in markdown and f"<code>{line[4]}</code>" in markdown and "retrace bisect" in markdown
    assert retrace("report", OUTPUT, "-o", "again.html", status=1).stdout.count("+25.0%") == text.count("+25.0%")

    browser.open((OUTPUT / "report.html").resolve().as_uri())
    browser.wait_for_pictures()
    assert re.search("Base.*New.*Diff", browser.texts(".viewer")[0])
    assert "1.000 → 1.250 ms" in browser.texts(".scores dd") and browser.errors() == []


def test_the_plot_places_each_interval_and_leads_to_its_row(browser):
    for name, verdict, ratio in [("same", "alike", (1, 0.98, 1.02)), (TRICKY, "slower", (1.2, 1.15, 1.25)),
                                 ("noisy", "undecided", (1.04, 0.3, 3.6)), ("hasty", "undecided", None)]:
        speed = {"verdict": verdict, "limit": 1.05, "ratio": ratio and dict(zip(["value", "low", "high"], ratio)),
                 "scheduler_share": -0.03 if name == TRICKY else 0}
        write_row(Path("out"), name, folder=verdict + name[:2], base={"speed": speed})
    assert "Speed: 1 slower, 2 undecided, 1 alike" in retrace("report", "out").stdout
    browser.open(Path("out/report.html").resolve().as_uri())
    assert browser.texts(".plot .figure") == ["+20.0%", "+4.0%", "?", "+0.0%"]
    slower, noisy, same = browser.run("""return [...document.querySelectorAll(".interval")].map((interval) =>
        Object.fromEntries([".interval", ".allowed"].map((part) => [part, interval.parentNode.querySelector(part)])
          .concat([["track", interval.parentNode]]).map(([part, each]) => [part, each.getBoundingClientRect()])))""")
    assert slower[".allowed"]["right"] < slower[".interval"]["left"] < slower[".interval"]["right"]
    assert same[".allowed"]["left"] < same[".interval"]["left"] < same[".interval"]["right"] < same[".allowed"]["right"]
    assert noisy[".interval"]["width"] == pytest.approx(noisy["track"]["width"])
    assert len(browser.texts(".interval.open")) == 1
    browser.find(".plot .bad").click()
    assert TRICKY in browser.texts("h2 span") and "by 3%" in browser.texts(".scores dd") and browser.errors() == []


def write_run(folder, day, **rows):
    """Each row is a status, or that and the colour of its picture."""
    for name, row in rows.items():
        status, colour = row if isinstance(row, tuple) else (row, RED)
        write_row(Path(folder), name, status=status, message=f"why {name}", pictures={"actual": square_picture(colour)},
                  run={"id": folder, "started": f"2026-01-{day:02}T00:00:00Z"})


def test_what_has_changed_since_a_baseline(browser):
    write_run("old", 1, broke="pass", mended="crash", shaky="pass", moved="pass", gone="pass", same="pass",
              still="fail", worse="fail", known="expected_failure", dropped="fail")
    write_run("new", 2, broke="fail", mended="pass", shaky="flake", moved=("pass", BLUE), came="pass", same="pass",
              still="fail", worse="crash", known="unexpected_pass", dropped="skip", newborn="timeout")
    text = retrace("report", "new", "--baseline", "old", "--markdown", "summary.md", status=1).stdout
    found = [(title, [(line[0].split(".")[1], *line[1:3]) for line in lines]) for title, lines in tables(text).items()]
    assert found == [
        ("New failures", [("broke", "pass", "fail"), ("newborn", "absent", "timeout")]),
        ("Fixed", [("known", "expected failure", "unexpected pass"), ("mended", "crash", "pass")]),
        ("New flakes", [("shaky", "pass", "flake")]),
        ("Changed pictures that still pass", [("moved", "pass", "pass")]),
        ("Other changes", [("dropped", "fail", "skip"), ("worse", "fail", "crash")]),
        ("Rows that came", [("came", "absent", "pass")]),
        ("Rows that went", [("gone", "pass", "absent")])]
    assert "1024 pixels changed" in text and "still failing: 2" in text
    titles = [title for title, _ in found]
    assert re.findall("### (.*)", Path("summary.md").read_text())[:len(titles)] == titles

    browser.open(Path("new/report.html").resolve().as_uri())
    assert browser.texts(".changes h3") == titles
    browser.find("[aria-label^='Changed pictures'] button").click()
    browser.wait(lambda: re.search("Before.*Actual", browser.texts(".viewer")[0]))
    browser.wait_for_pictures()
    assert {RED, BLUE} <= {colour for _, colour in browser.screenshot().getcolors(1 << 24)} and browser.errors() == []


def test_several_baselines_give_each_rows_history_in_the_order_of_their_starts(browser):
    write_run("tuesday", 6, shaky="flake", steady="pass", late="pass")
    write_run("monday", 5, shaky="flake", steady="fail")
    write_run("wednesday", 7, shaky="skip", steady="pass", late="pass")
    write_run("new", 8, shaky="pass", steady="pass", late="pass")
    text = retrace("report", "new", "--baseline", "tuesday", "wednesday", "--baseline", "monday").stdout
    assert tables(text)["History"][:3] == [["retrace.shaky.DirectGLES", "67% (2 of 3)", "flake, flake, skip, pass"],
                                           ["retrace.late.DirectGLES", "0% (0 of 3)", "absent, pass, pass, pass"],
                                           ["retrace.steady.DirectGLES", "0% (0 of 4)", "fail, pass, pass, pass"]]
    assert "Since wednesday, other changes: 1" in text
    browser.open(Path("new/report.html").resolve().as_uri() + "#row=retrace.shaky.DirectGLES")
    assert {"67% (2 of 3)", "flake, flake, skip, pass"} <= set(browser.texts(".scores dd"))


def test_real_runs_and_baselines_that_cannot_be_used(tmp_path):
    project = Project(tmp_path)
    project.add("square")
    project.run()
    project.output.rename("old")
    project.run()
    assert "Since old, nothing has changed" in retrace("report", "results", "--baseline", "old").stdout
    Path("empty").mkdir()
    for baseline, complaint in ("gone", "cannot read"), ("empty", "holds no result"), ("./results", "run itself"):
        assert complaint in retrace("report", "results", "--baseline", baseline, status=2).stderr
    assert "given twice" in retrace("report", "results", "--baseline", "old", "./old", status=2).stderr

    project.run("--library", FAULT_LAYER, env={"RETRACE_FAULT": "renderer:A GPU"})
    text = retrace("report", "results", "--baseline", "old").stdout
    assert re.search("DirectGLES was llvmpipe.*, and is now A GPU", text)


def test_a_comparison_names_the_renderers_of_both_sides():
    write_stripes()
    text = compare("stripes.trace", "renderer:Old GPU", "renderer:New GPU", "--no-speed").stdout
    for shown in text, (OUTPUT / "summary.md").read_text():
        assert re.search("base Old GPU.*; new New GPU", shown)
    assert "missing" not in next(OUTPUT.rglob("base-log.txt")).read_text()
