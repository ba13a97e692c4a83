"""`retrace approve`."""
import json
import shutil

import pytest

from support.fault_layer import FAULT_LAYER
from support.programs import retrace
from support.project import BLUE, GLES, GREEN, VULKAN, Project, pixels, run_printed, square_picture, square_trace


def approve(project, *arguments, **options):
    return retrace("approve", project.manifest, project.output, *arguments, **options).output


def test_an_artifact_from_elsewhere_becomes_goldens_without_a_replay(tmp_path):
    ci = Project(tmp_path / "ci", backends=(GLES, VULKAN))
    ci.add("wrong", picture=BLUE)
    ci.add("missing", picture=None, ci_backends=[GLES])
    ci.add("near", picture=(254, 0, 0), ci_backends=[GLES])
    ci.run("-j", 2, status=1)
    here = ci.folder.rename(tmp_path / "here")
    artifact = (here / "results").rename(tmp_path / "artifact")
    near = (here / "near.png").read_bytes()

    # No replay could work with this library.
    output = retrace("approve", here / "cases.yaml", artifact, "--library", "/no/such/library.so").output
    assert "2 goldens were changed" in output
    assert pixels(here / "wrong.png") == pixels(here / "missing.png") == pixels(square_picture())
    assert (here / "near.png").read_bytes() == near
    assert "No golden was changed" in retrace("approve", here / "cases.yaml", "--output", artifact).output


def test_an_override_leaves_the_rest_of_the_manifest_as_it_was(tmp_path):
    project = Project(tmp_path)
    project.add("square")
    head = ("# Our cases.\nversion: 1\nbackends:\n  tinted: {extends: DirectGLES, env: {RETRACE_FAULT: 'tint:1'}}\n"
            "cases:\n  - name: square   # the first\n    trace_file: square.trace\n    golden: 'square.png'\n"
            "    ci_backends: [DirectGLES, tinted]\n")
    tail = "\n# The end.\n"
    project.manifest.write_text(head + tail)
    project.paint("square.tinted.png", GREEN)  # Someone's file, under the name that the override would take.
    project.run("--library", FAULT_LAYER, status=1)

    refusal = approve(project, status=1)
    assert "Only retrace.square.DirectGLES writes this golden" in refusal
    assert project.manifest.read_text() == head + tail
    run_printed(next(line for line in refusal.splitlines() if "--as-override" in line))

    text = project.manifest.read_text()
    assert text.startswith(head) and text.endswith(tail) and "square.tinted-2.png" in text
    assert pixels(tmp_path / "square.png") == pixels(square_picture())
    assert pixels(tmp_path / "square.tinted.png") == pixels(square_picture(GREEN))
    project.run("--library", FAULT_LAYER)

    project.paint("square.tinted-2.png", BLUE)
    project.run("--library", FAULT_LAYER, status=1)
    approve(project, "--as-override", "--backend", "tinted")
    assert project.manifest.read_text() == text
    assert pixels(tmp_path / "square.tinted-2.png") == pixels(project.row_folder("square", "tinted") / "actual.png")


def test_an_override_needs_to_know_its_backend(tmp_path):
    project = Project(tmp_path, backends=(GLES, VULKAN))
    project.add("square", picture=BLUE)
    project.run("-j", 2, status=1)
    assert "name one with --backend" in approve(project, "--as-override", status=2)
    assert "takes one --backend" in approve(project, "--as-override", "--backend", GLES, "--backend", VULKAN, status=2)


def test_results_that_do_not_belong_are_refused(tmp_path):
    project = Project(tmp_path)
    for name in "trace", "call", "last-frame", "window", "twice", "known", "sound":
        project.add(name, picture=BLUE, target_call=square_trace().last_call)
    project.add("crash", picture=BLUE, env={"RETRACE_FAULT": "crash:1"})
    project.run("--library", FAULT_LAYER, "-j", 2, status=1)
    square_trace(GREEN).save(tmp_path / "trace.trace")
    project.cases["call"]["target_call"] -= 1
    del project.cases["last-frame"]["target_call"]
    project.cases["window"].update(width=32, height=32)
    project.cases["known"]["expected_failure"] = "driver bug 7"
    project.save()
    shutil.copytree(project.row_folder("twice"), project.output / "shard-2" / "twice" / GLES)

    output = approve(project, status=1)
    for name, cause in [("trace", "it belongs to another trace"), ("call", "it belongs to another call"),
                        ("last-frame", "it belongs to another call"), ("window", "it was made with another width"),
                        ("twice", "there are two results"), ("known", "the row is expected to fail"),
                        ("crash", "it has no picture to trust")]:
        assert f"Refused retrace.{name}.DirectGLES: {cause}" in output
        assert pixels(project.golden(name)) == pixels(square_picture(BLUE))
    assert pixels(project.golden("sound")) == pixels(square_picture())


RESULT = {"format_version": 1, "case": "square", "backend": GLES, "lane": "monolith", "status": "fail"}


@pytest.mark.parametrize("text, cause", [
    (None, "cannot read this folder of results"),
    ('{"case": ', "result.json:1: not JSON"),
    ("[]", "is not a result of retrace"),
    (json.dumps({**RESULT, "format_version": 2}), "has format_version 2"),
    (json.dumps({**RESULT, "status": None}), "lacks 'status'"),
    (json.dumps({**RESULT, "status": "fine"}), "'status': 'fine' is not one of pass"),
    (json.dumps({**RESULT, "ssim": "high"}), "'ssim': type must be number"),
    (json.dumps({**RESULT, "case": "another"}), "there is no result"),
])
def test_a_folder_without_usable_results_is_named(tmp_path, text, cause):
    project = Project(tmp_path)
    project.add("square")
    if text:
        project.row_folder("square").mkdir(parents=True)
        (project.row_folder("square") / "result.json").write_text(text)
    assert cause in approve(project, status=2)


def test_results_in_place_of_the_manifest_get_the_right_order(tmp_path):
    assert "the manifest comes first" in retrace("approve", tmp_path, status=2).output


def test_a_manifest_that_cannot_be_reached_gets_the_usual_message(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert "loop: cannot open it" in retrace("approve", "loop", status=2).output


def test_a_golden_that_is_still_a_git_lfs_pointer_is_kept(tmp_path):
    project = Project(tmp_path)
    project.add("square", picture=None)
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 1\n"
    project.golden("square").write_text(pointer)
    project.run(status=1)
    assert "git lfs pull" in approve(project, status=1)
    assert project.golden("square").read_text() == pointer
