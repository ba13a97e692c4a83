"""`retrace compare`: what it takes, its two sides, and their pictures."""
import shutil
import tarfile
from pathlib import Path

import pytest
from PIL import Image

from support.comparison import OUTPUT, compare, only_result, results
from support.fault_layer import FAULT_LAYER, write_stripes
from support.programs import retrace
from support.project import GLES, VULKAN, Project, run_printed, square_trace
from support.trace_writer import GlScript


def grey_square():
    gl = GlScript()
    gl.clear()
    gl.program("out vec4 result; void main() { result = vec4(0.5); }")
    call = gl.quad(-0.5, -0.5, 0.5, 0.5)
    gl.swap()
    return gl, call


def test_a_difference_comes_with_a_bisect_command_that_names_its_draw(tmp_path):
    draws, _ = write_stripes(tmp_path / "stripes.trace", frames=3)
    Path("it's.yaml").write_text("version: 1\ncases:\n  - {name: 'a [b]', trace_file: stripes.trace}\n")
    done = compare("it's.yaml", "", "drop:8", "--no-speed", "--backend", GLES, status=1)
    result = only_result()
    assert result["message"].startswith("does not match the base side's picture: SSIM")
    assert result["commands"]["bisect"] in done.stdout and not result["approvable"]
    assert Image.open(result["golden"]).getpixel((24, 8)) == (0, 255, 0)
    Path("elsewhere").mkdir()
    assert f"differs is call {draws[7]} " in run_printed(result["commands"]["bisect"], status=1, cwd="elsewhere").stdout
    assert result["message"] in run_printed(result["commands"]["repeat"], status=1, cwd="elsewhere").stdout


@pytest.mark.parametrize("keys", [{}, {"local_check": False}])
def test_one_renderer_is_judged_strictly_and_two_are_not(tmp_path, keys):
    project = Project(tmp_path)
    gl, call = grey_square()
    project.add("grey", gl, picture=None, **keys)
    slight = "edit:0.5);=0.512);"
    compare(project.manifest, "", slight, "--no-speed", status=1)
    assert only_result()["local_check"] == "strict"
    assert f"differs is call {call} " in run_printed(only_result()["commands"]["bisect"], status=1).stdout
    compare(project.manifest, "", f"{slight},renderer:Another", "--no-speed")
    assert only_result()["local_check"] == ("off" if keys else "tolerant")


def test_a_case_keeps_its_crop_and_each_of_its_targets(tmp_path):
    draws, _ = write_stripes(frames=2)
    project = Project(tmp_path)
    case = project.add("stripes", picture=None, trace_file="stripes.trace", crop_x=16,
                       targets=[{"call": draws[2], "golden": "a.png"}, {"call": draws[5], "golden": "b.png"}])
    del case["golden"]
    project.save()
    compare(project.manifest, "", "drop:1", "--no-speed")
    compare(project.manifest, "", "drop:2", "--no-speed", status=1)
    first, second = only_result()["targets"]
    assert (first["status"], second["status"], "bisect" in second["commands"]) == ("fail", "pass", False)
    assert f"differs is call {draws[1]} " in run_printed(first["commands"]["bisect"], status=1).stdout
    assert not list(tmp_path.glob("*.png"))
    compare(project.manifest, "", "tint_from:1", "--no-speed", status=1)
    assert only_result()["message"].count("the base side's picture") == 2


def test_a_folder_gives_each_trace_and_archive_below_it():
    Path("traces/.git").mkdir(parents=True)
    Path("elsewhere").mkdir()
    Path("traces/linked").symlink_to("../elsewhere")
    square_trace().save("elsewhere/far.trace")
    Path("elsewhere/circle").symlink_to("../traces")
    draws, _ = write_stripes("traces/deep/a b.trace")
    square_trace().save("square.trace")
    with tarfile.open("traces/square.tgz", "w:gz") as archive:
        archive.add("square.trace")
    shutil.copy("square.trace", "traces/.git/hidden.trace")
    Path("traces/README").write_text("No trace.")
    Path("traces/empty.trace").touch()
    compare("traces", "", "drop:2", "--no-speed", status=1)
    found = {result["case"]: result for result in results().values()}
    assert {name: result["status"] for name, result in found.items()} == {
        "deep/a b.trace": "fail", "empty.trace": "error", "linked/far.trace": "pass", "square.tgz": "pass"}
    assert "on both sides" in found["empty.trace"]["message"] and "is empty" in found["empty.trace"]["message"]
    assert f"is call {draws[1]} " in run_printed(found["deep/a b.trace"]["commands"]["bisect"], status=1).stdout


@pytest.mark.parametrize("name, text", [
    ("traces.yml", "traces:\n  stripes.trace:\n    soft: {checksum: 0}\n"),
    ("traces.toml", '[[traces]]\npath = "stripes.trace"\ndevices = { soft = { checksum = "0" } }\n')])
def test_mesas_lists_need_no_checksum(name, text):
    draws, _ = write_stripes()
    Path(name).write_text(text)
    retrace("compare", name, "--device-name", "soft", "--new", VULKAN, "--no-speed", "--output", "other")
    compare(name, "", "drop:2", "--device-name", "soft", "--no-speed", status=1)
    assert f"is call {draws[1]} " in run_printed(only_result()["commands"]["bisect"], status=1).stdout


def test_sides_that_name_backends_are_compared_once_and_keep_the_cases_variables(tmp_path):
    project = Project(tmp_path, [GLES, VULKAN])
    project.add("both", picture=None)
    project.add("one", picture=None, ci_backends=[GLES], env={"MESA_GLES_VERSION_OVERRIDE": "3.1"})
    retrace("compare", project.manifest, "--base", GLES, "--new", VULKAN, "--no-speed")
    assert list(results()) == [f"both/{VULKAN}", f"one/{VULKAN}"]
    result = results()[f"one/{VULKAN}"]
    assert "zink" in result["renderer"] and "zink" not in result["base"]["driver"]["renderer"]
    assert result["api"] == result["base"]["driver"]["api"] == "OpenGL ES 3.1"


@pytest.mark.parametrize("base, new, status, start", [
    ("", "crash:1", "crash", "on the new side, call"),
    ("crash:1", "", "error", "on the base side, call"),
    ("crash:1", "crash:1", "crash", "on both sides, call"),
    ("drop:1,once:marker", "", "error", "the base side does not repeat its own picture"),
])
def test_what_goes_wrong_is_laid_at_the_right_side(base, new, status, start):
    write_stripes()
    compare("stripes.trace", base, new, "--no-speed", status=1)
    result = only_result()
    assert result["status"] == status and result["message"].startswith(start) and "bisect" not in result["commands"]


def test_an_expected_failure_excuses_only_what_both_sides_do(tmp_path):
    project = Project(tmp_path)
    project.add("square", picture=None, expected_failure="it crashes")
    compare(project.manifest, "crash:1", "crash:1", "--no-speed")
    for new in "crash:1", "drop:1":
        compare(project.manifest, "", new, "--no-speed", status=1)


@pytest.mark.parametrize("words, complaint", [
    (["stripes.trace"], "say how the two sides differ"),
    (["stripes.trace", "--new-library", "./gone.so"], "gone.so"),
    (["stripes.trace", "--base-library", "", "--new-library", FAULT_LAYER], "the value is empty"),
    (["stripes.trace", "--new-mesa", ""], "--new-mesa: the value is empty"),
    (["stripes.trace", "--new-env", "NAME"], "--new-env: 'NAME' is not of the form NAME=VALUE"),
    (["stripes.trace", "--new", "Nothing"], "unknown backend 'Nothing'"),
    (["stripes.trace", "--new", VULKAN, "--no-speed", "--max-slowdown", "3"], "--no-speed times nothing"),
    (["stripes.trace", "--new", VULKAN, "--max-slowdown", "-3"], "--max-slowdown"),
    (["stripes.trace", "--new", VULKAN, "--case", "other"], "other"),
    (["gone.trace", "--new", VULKAN], "gone.trace: is missing"),
    (["nothing", "--new", VULKAN], "nothing: holds no trace"),
])
def test_what_cannot_be_used(words, complaint):
    write_stripes()
    Path("nothing").mkdir()
    assert complaint in retrace("compare", *words, status=2).stderr
    assert not OUTPUT.exists()


def test_failed_calls_are_told_where_the_pictures_are_alike():
    write_stripes()
    text = compare("stripes.trace", "edit:main=mian", "edit:main=mian", "--no-speed").stdout
    assert "both sides failed at a call that can reach the picture" in text and "Doubts: 1 row" in text
    assert "only the new side" in compare("stripes.trace", "", "error:2", "--no-speed").stdout
    assert "only the new side" in Path("retrace-comparison/summary.md").read_text()
    assert "Doubts" not in compare("stripes.trace", "error:2", "", "--no-speed").stdout
