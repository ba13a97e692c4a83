"""--update-goldens."""
import hashlib
import re

import pytest

from support.fault_layer import FAULT_LAYER
from support.programs import retrace
from support.project import BLUE, GLES, GREEN, RED, VULKAN, Project, pixels, run_printed, square_picture, square_trace

NEARLY_RED = (254, 0, 0)


def colour_of(project, file):
    return next(colour for colour in (RED, NEARLY_RED, GREEN, BLUE)
                if pixels(project.folder / file) == pixels(square_picture(colour)))


@pytest.mark.parametrize("option, status, expected", [
    ("--update-goldens", 0, {"near": NEARLY_RED, "wrong": RED, "missing": RED}),
    ("--update-goldens=missing", 1, {"near": NEARLY_RED, "wrong": BLUE, "missing": RED}),
    ("--update-goldens=all", 0, {"near": RED, "wrong": RED, "missing": RED}),
])
def test_the_mode_says_which_goldens_are_written(tmp_path, option, status, expected):
    project = Project(tmp_path)
    before = {"near": NEARLY_RED, "wrong": BLUE, "missing": None}
    for name, picture in before.items():
        project.add(name, picture=picture)
    project.add("equal")
    untouched = project.golden("equal").read_bytes()

    table = project.run(option, "-j", 2, status=status).stdout.split(" changed:\n")[1].splitlines()[1:]
    assert {name: colour_of(project, f"{name}.png") for name in before} == expected
    assert project.golden("equal").read_bytes() == untouched
    assert [line.split()[:4] for line in table] == [
        [name, GLES, "replaced" if before[name] else "created", f"{name}.png"]
        for name in before if expected[name] != before[name]]


def test_a_second_update_changes_nothing(tmp_path):
    project = Project(tmp_path)
    project.add("square", picture=None, golden="new/folder/square.png")
    project.run(env={"RETRACE_UPDATE_GOLDENS": 1})
    assert (project.row_folder("square") / "log.txt").read_text().count("full replay of") == 2
    assert project.run("--update-goldens").stdout.endswith("No golden was changed.\n")
    assert colour_of(project, "new/folder/square.png") == RED


def test_damaged_and_misfit_goldens_are_replaced_but_not_one_that_was_never_fetched(tmp_path):
    project = Project(tmp_path)
    project.add("small", picture=square_picture(size=32))
    project.add("alternate", picture=BLUE, alternate_golden="red.png")
    project.paint("red.png", RED)
    for name, text in ("damaged", "no PNG"), ("pointer", "version https://git-lfs.github.com/spec/v1\n"):
        project.add(name)
        project.golden(name).write_text(text)
    project.run("--update-goldens", status=1)
    assert [colour_of(project, f"{name}.png") for name in ("small", "damaged", "alternate")] == [RED, RED, BLUE]
    assert project.golden("pointer").read_text().startswith("version")
    assert "git lfs pull" in project.result("pointer")["message"]


def test_no_golden_comes_from_a_replay_that_cannot_be_trusted(tmp_path):
    project = Project(tmp_path)
    project.add("crash", picture=BLUE, env={"RETRACE_FAULT": "crash:1"})
    project.add("flaky", picture=BLUE, env={"RETRACE_FAULT": f"tint:1,once:{tmp_path}/tinted"})
    project.add("past-the-end", picture=BLUE, target_call=99999)
    project.add("crop", picture=BLUE, crop_x=100)
    project.add("known", picture=BLUE, expected_failure="driver bug 7")
    output = project.run("--library", FAULT_LAYER, "--update-goldens=all", "-j", 2, status=1).stdout
    assert output.endswith("No golden was changed.\n")
    assert {colour_of(project, f"{name}.png") for name in project.cases} == {BLUE}
    assert [project.result(name)["status"] for name in project.cases] == [
        "crash", "error", "error", "error", "expected_failure"]
    assert "the picture does not repeat" in project.result("flaky")["message"]


def test_what_the_case_ignores_need_not_repeat(tmp_path):
    project = Project(tmp_path)
    project.add("clock", picture=None, ignore=[[16, 16, 32, 32]],
                env={"RETRACE_FAULT": f"tint:1,once:{tmp_path}/tinted"})
    project.run("--library", FAULT_LAYER, "--update-goldens")
    assert project.result("clock")["change"]["created"]


def test_only_the_owner_writes_and_only_in_the_monolith_lane(tmp_path):
    project = Project(tmp_path, backends=(GLES, VULKAN))
    project.add("square", picture=BLUE, verify=True)
    project.add("same-golden", square_trace(GREEN), golden="square.png", picture=None, ci_backends=[GLES])
    for selection in (["--backend", VULKAN, "--lane", "monolith"], ["--backend", GLES, "--lane", "verify"],
                      ["--case", "same-golden"]):
        output = project.run("--update-goldens=all", *selection, status=1).output
        assert "Only retrace.square.DirectGLES writes this golden" in output
        assert colour_of(project, "square.png") == BLUE


def test_an_override_is_updated_in_place_and_never_created(tmp_path):
    project = Project(tmp_path, backends=(VULKAN, GLES))
    tinted = {"env": {"RETRACE_FAULT": "tint:1"}}
    project.add("declared", backend_overrides={GLES: {"golden": "gles.png", **tinted}})
    project.paint("gles.png", BLUE)
    project.add("differs", picture=None, backend_overrides={GLES: tinted})
    manifest = project.manifest.read_bytes()

    project.run("--library", FAULT_LAYER, "--update-goldens", "-j", 4, status=1)
    assert project.statuses() == {"declared/DirectVulkan": "pass", "declared/DirectGLES": "pass",
                                  "differs/DirectVulkan": "pass", "differs/DirectGLES": "fail"}
    assert pixels(tmp_path / "gles.png") == pixels(project.row_folder("declared") / "actual.png")
    assert colour_of(project, "declared.png") == colour_of(project, "differs.png") == RED
    assert project.manifest.read_bytes() == manifest

    line = project.result("differs")["commands"]["approve"]
    assert "--as-override" in line
    run_printed(line)
    project.run("--library", FAULT_LAYER, "--case", "differs", "--backend", GLES)


def test_googletest_updates_whatever_the_order_of_its_tests(tmp_path):
    project = Project(tmp_path)
    project.add("square", picture=None, ci_backends=[GLES, "copy"])
    project.settings["backends"] = {"copy": {"extends": GLES}}
    project.save()
    first_tests = set()
    for seed in range(1, 5):
        output = project.run_gtest("--update-goldens", "--gtest_shuffle", f"--gtest_random_seed={seed}").stdout
        first_tests.add(re.search(r"RUN +] \S+/square_(\w+)", output)[1])
        assert "1 golden was changed" in output and colour_of(project, "square.png") == RED
        project.golden("square").unlink()
    assert first_tests == {GLES, "copy"}


def test_checksums_are_held_updated_and_approved_in_place(tmp_path):
    right = hashlib.md5(square_picture().tobytes()).hexdigest()
    text = "traces:\n" + "".join(f"  {name}.trace:  # a remark\n    gl-test:\n      checksum: {{{name}}}\n"
                                 for name in ("good", "stale", "other"))
    for name in "good", "stale", "other":
        square_trace().save(tmp_path / "db" / f"{name}.trace")
    manifest = tmp_path / "traces.yml"
    stale = text.format(good=right, stale="a" * 32, other="b" * 32)
    options = [manifest, "--device-name", "gl-test", "--db-path", tmp_path / "db"]

    manifest.write_text(stale)
    assert f"checksum is {right}, and {'a' * 32} is expected" in retrace("run", *options, status=1).output
    assert "has no overrides" in retrace("approve", *options, "--as-override", status=1).output
    retrace("approve", *options)
    assert manifest.read_text() == text.format(good=right, stale=right, other=right)

    manifest.write_text(stale)
    assert "2 goldens were changed" in retrace("run", *options, "--update-goldens", "-j", 3).output
    assert manifest.read_text() == text.format(good=right, stale=right, other=right)


@pytest.mark.parametrize("mode", ["changed", "all"])
def test_only_a_png_is_ever_replaced(tmp_path, mode):
    project = Project(tmp_path)
    project.add("a", picture=None, golden="a.trace")
    project.add("link", picture=None)
    project.add("manifest", picture=None, golden="cases.yaml")
    project.golden("link").symlink_to("a.trace")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert project.run(f"--update-goldens={mode}", status=1).output.count("only a PNG is ever replaced") >= 3
    project.run(status=1)
    assert retrace("approve", project.manifest, project.output, status=1).output.count("only a PNG") == 3
    assert {file: file.read_bytes() for file in before} == before


def test_a_run_that_rewrote_goldens_says_so_first_in_every_report(tmp_path):
    project = Project(tmp_path)
    project.add("square", picture=BLUE)
    output = project.run("--update-goldens").stdout
    assert output.startswith("This run rewrites goldens") and "This run rewrote 1 golden" in output
    for quiet in [], ["-q"]:
        output = retrace("report", project.output, "--manifest", project.manifest, "--junit", "junit.xml",
                         "--markdown", "summary.md", "-o", "page.html", *quiet).stdout
        assert output.startswith("This run rewrote 1 golden")
    assert (tmp_path / "summary.md").read_text().startswith("> ⚠️ **This run rewrote 1 golden")
    assert (tmp_path / "junit.xml").read_text().splitlines()[1].startswith('<testsuites name="This run rewrote 1')
    assert "<title>This run rewrote 1 golden" in (tmp_path / "page.html").read_text()
    assert "rewr" not in project.run().stdout.replace(str(tmp_path), "")
