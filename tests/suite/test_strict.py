"""A golden names the renderer that drew it, and holds that renderer to its pixels."""
import json
import tarfile

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from support.programs import retrace
from support.project import BLUE, GLES, RED, VULKAN, Project, square_picture, square_trace


def note_of(golden):
    return Image.open(golden).text.get("Renderer")


def test_each_way_of_writing_a_golden_leaves_the_note(tmp_path):
    project = Project(tmp_path)
    project.add("updated", picture=None)
    project.run("--update-goldens")
    project.add("approved", picture=BLUE)
    project.run(status=1)
    retrace("approve", project.manifest, project.output)
    retrace("add", project.manifest, "updated.trace", "--name", "added")
    renderer = project.result("updated")["renderer"]
    assert renderer and [note_of(golden) for golden in tmp_path.glob("*.png")] == [renderer] * 3


def test_a_slight_fault_fails_on_the_goldens_own_renderer_unless_the_case_says_otherwise(tmp_path):
    project = Project(tmp_path, backends=(GLES, VULKAN))
    choices = {"auto": True, "strict": "strict", "tolerant": {"mode": "tolerant"}, "off": False}
    for name, choice in choices.items():
        project.add(name, picture=None, local_check=choice, trace_file="square.trace")
    square_trace((200, 200, 200)).save(tmp_path / "square.trace")
    project.run("--update-goldens", "--backend", GLES)
    square_trace((197, 197, 197)).save(tmp_path / "square.trace")
    project.run("-j", 2, status=1)
    assert {name: [(project.result(name, backend)["local_check"], project.result(name, backend)["status"])
                   for backend in (GLES, VULKAN)] for name in choices} == {
        "auto": [("strict", "fail"), ("tolerant", "pass")], "strict": [("strict", "fail")] * 2,
        "tolerant": [("tolerant", "pass")] * 2, "off": [("off", "pass")] * 2}
    assert "the strict local check found" in project.result("auto")["message"]


def test_an_alternate_golden_is_no_way_around_the_strict_check(tmp_path):
    project = Project(tmp_path)
    project.add("square", picture=(252, 0, 0), alternate_golden="other.png")
    project.paint("other.png", (252, 0, 0))
    project.run()
    note = PngInfo()
    note.add_text("Renderer", project.result("square")["renderer"])
    square_picture((252, 0, 0)).save(project.golden("square"), pnginfo=note)
    project.run(status=1)


def test_a_mobilegl_manifest_keeps_its_verdicts(tmp_path):
    manifest = tmp_path / "trace_cases.json"
    manifest.write_text(json.dumps({"cases": [{
        "name": "a", "trace_archive": "a.tar", "trace_file": "a.trace", "golden": "a.png",
        "target_call": square_trace().last_call, "width": 64, "height": 64, "split": False, "ci_backends": [GLES]}]}))
    (tmp_path / "fixtures").mkdir()
    for colour, options in (RED, ["--update-goldens"]), ((247, 0, 0), []):
        square_trace(colour).save(tmp_path / "a.trace")
        with tarfile.open(tmp_path / "fixtures" / "a.tar", "w") as archive:
            archive.add("a.trace")
        retrace("run", manifest, *options)


@pytest.mark.parametrize("choice, cause", [
    ({"mode": "exact"}, "auto, strict or tolerant"), ({"mode": "strict", "tolerance": 3}, "cannot go with"),
    ("exact", "true, false, auto, strict or tolerant")])
def test_a_choice_that_cannot_be_used(tmp_path, choice, cause):
    project = Project(tmp_path)
    project.add("square", local_check=choice)
    assert cause in project.run(status=2).stderr
