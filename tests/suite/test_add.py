"""`retrace add`."""
import json
import os
import shutil
import signal
import subprocess
import tarfile

import pytest
import yaml

from support.fault_layer import FAULT_LAYER
from support.programs import RETRACE, SOURCE, retrace
from support.project import BLUE, GLES, GREEN, RED, VULKAN, Project, pixels, square_picture, square_trace
from support.trace_writer import GlScript
from support.waiting import eventually


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {', '.join(programs)}")


def three_frames(path):
    """Red, green and blue squares. Returns each frame's swap."""
    gl, swaps = GlScript(64, 64), []
    for colour in RED, GREEN, BLUE:
        gl.clear()
        gl.colored_quad([channel / 255 for channel in colour] + [1], -0.5, -0.5, 0.5, 0.5)
        swaps.append(gl.swap())
    gl.save(path)
    return swaps


def cases_in(manifest):
    return yaml.safe_load(manifest.read_text())["cases"]


def test_a_trace_starts_a_manifest_that_passes(tmp_path):
    swaps = three_frames(tmp_path / "game.trace")
    manifest = tmp_path / "new" / "cases.yaml"
    retrace("add", manifest, "game.trace")
    golden = f"game.{swaps[2]:010}.png"
    assert cases_in(manifest) == [{"name": "game", "trace_archive": "game.tar.zst", "trace_file": "game.trace",
                                   "target_call": swaps[2], "golden": golden}]
    assert pixels(manifest.parent / golden) == pixels(square_picture(BLUE))
    (tmp_path / "game.trace").unlink()
    retrace("run", manifest, "--output", "again", "-j", 2)
    assert sorted(folder.name for folder in (tmp_path / "again" / "game").iterdir()) == [GLES, VULKAN]


def test_a_case_is_appended_below_the_roots_and_keeps_the_comments(tmp_path):
    swaps = three_frames(tmp_path / "game.trace")
    manifest = tmp_path / "cases.yaml"
    head = "# Ours.\nversion: 1\nfixture_root: traces  # here\ngolden_root: goldens\ncases:\n"
    manifest.write_text(head)
    retrace("add", manifest, "game.trace", "--name", "second", "--frame", 1, "--backend", GLES, "--label", "quick")
    os.utime("game.trace", (0, 0))
    retrace("add", manifest, "traces/second.tar.zst", "--name", "first: a/b", "--call", swaps[0], "--backend", GLES)

    assert manifest.read_text().startswith(head)
    second, first = cases_in(manifest)
    assert (second["target_call"], second["labels"], first["name"]) == (swaps[1], ["quick"], "first: a/b")
    assert pixels(tmp_path / "goldens" / second["golden"]) == pixels(square_picture(GREEN))
    assert pixels(tmp_path / "goldens" / first["golden"]) == pixels(square_picture(RED))
    archives = {(tmp_path / "traces" / case["trace_archive"]).read_bytes() for case in (first, second)}
    assert len(archives) == 1


def test_a_mobilegl_manifest_gets_what_its_dialect_needs(tmp_path):
    three_frames(tmp_path / "game.trace")
    manifest = tmp_path / "trace_cases.json"
    manifest.write_text(json.dumps({"defaults": {"width": 854, "height": 480, "split": False}, "cases": []}))
    retrace("add", manifest, "game.trace", "--backend", GLES)
    case, = json.loads(manifest.read_text())["cases"]
    assert (case["width"], case["height"]) == (64, 64)
    with tarfile.open(tmp_path / "fixtures" / case["trace_archive"], "r:gz") as archive:
        assert archive.getnames() == ["game.trace"]


@pytest.mark.parametrize("arguments, status, cause", [
    (["game.trace", "--name", "square"], 2, "already has a case named 'square'"),
    (["game.trace", "--name", "taken"], 2, "holds another trace"),
    (["game.trace", "--frame", 3], 2, "has 3 frames"),
    (["game.trace", "--frame", 1, "--call", 1], 2, "exclude each other"),
    (["game.trace", "--backend", "DirectX"], 2, "DirectX"),
    (["game.trace", "--call", 99999], 1, "Nothing was added"),
    (["absent.trace"], 2, "absent.trace"),
    pytest.param(["--", "no-such-program"], 2, "neither a trace nor a program", marks=needs("apitrace")),
    pytest.param(["--", "echo", "no GL here"], 2, "no frame of echo", marks=needs("apitrace", "Xvfb")),
])
def test_a_refusal_leaves_the_project_as_it_was(tmp_path, arguments, status, cause):
    three_frames(tmp_path / "game.trace")
    project = Project(tmp_path / "project")
    project.add("square")
    with tarfile.open(project.folder / "taken.tar.zst", "w") as archive:
        archive.add(project.folder / "square.trace", "game.trace")
    before = {file: file.read_bytes() for file in project.folder.iterdir()}
    assert cause in retrace("add", project.manifest, *arguments, status=status).output
    assert {file: file.read_bytes() for file in project.folder.iterdir()} == before


def start_add(*arguments, **environment):
    return subprocess.Popen([RETRACE, "add", "project/cases.yaml", *map(str, arguments), "--name", "game", "--backend",
                             GLES], env={**os.environ, **environment},
                            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))


@pytest.mark.parametrize("other", [RED, GREEN])
def test_of_two_adds_of_one_name_the_loser_takes_nothing_away(tmp_path, other):
    square_trace().save(tmp_path / "a" / "game.trace")
    square_trace(other).save(tmp_path / "b" / "game.trace")
    adds = [start_add(f"{side}/game.trace", "--output", f"{side}/results") for side in "ab"]
    assert sorted(add.wait(300) for add in adds) == [0, 2]
    retrace("run", "project/cases.yaml")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_add_leaves_nothing_that_blocks_the_name(tmp_path, ending):
    square_trace().save(tmp_path / "game.trace")
    log = tmp_path / "retrace-results" / "game" / GLES / "log.txt"
    with start_add("game.trace", "--library", FAULT_LAYER, RETRACE_FAULT="hang:1", TMPDIR=str(tmp_path)) as add:
        try:
            eventually(lambda: log.exists() and "hanging in pid" in log.read_text())
        finally:
            add.send_signal(ending)
    assert not list(tmp_path.glob("project/*"))
    square_trace(GREEN).save(tmp_path / "game.trace")
    assert start_add("game.trace").wait(300) == 0


def test_a_backend_that_differs_is_left_for_the_user_to_approve(tmp_path):
    square_trace().save(tmp_path / "game.trace")
    project = Project(tmp_path, backends=(GLES, "tinted"))
    project.settings["backends"] = {"tinted": {"extends": GLES, "env": {"RETRACE_FAULT": "tint:1"}}}
    project.save()
    output = retrace("add", project.manifest, "game.trace", "--library", FAULT_LAYER, status=1).output
    assert "--backend tinted --as-override" in output
    assert "backend_overrides" not in cases_in(project.manifest)[0]
    retrace("approve", project.manifest, "--as-override")
    assert "tinted" in cases_in(project.manifest)[0]["backend_overrides"]


def test_a_flat_golden_gets_a_warning(tmp_path):
    square_trace((0, 0, 0)).save(tmp_path / "dark.trace")
    assert "is one flat colour" in retrace("add", "cases.yaml", "dark.trace", "--backend", GLES).output


@needs("gfxrecon-replay", "Xvfb")
def test_a_vulkan_capture_counts_its_frames_and_runs_on_vulkan_alone(tmp_path):
    retrace("add", "cases.yaml", SOURCE / "fixtures" / "crystal-isle.gfxr", "--frame", 1)
    case, = cases_in(tmp_path / "cases.yaml")
    assert (case["target_call"], case["ci_backends"]) == (2, [VULKAN])


@needs("apitrace", "Xvfb", "glmark2-es2")
def test_a_program_is_recorded_without_a_display(tmp_path):
    retrace("add", "cases.yaml", "--name", "shadow", "--frame", 1, "--seconds", 300, "--",
            "glmark2-es2", "--size", "160x120", "-b", "shadow:nframes=3")
    case, = cases_in(tmp_path / "cases.yaml")
    size, data = pixels(tmp_path / case["golden"])
    assert size == (160, 120) and len(set(data)) > 20
    assert not (tmp_path / "retrace-results" / "shadow.trace").exists()


# It rests outside any GL call: apitrace cannot write out its buffer when a signal finds it in mid-record.
RESTING_GAME = """
import ctypes, os, signal
os.environ["EGL_PLATFORM"] = "surfaceless"
gl, pointer, NONE = ctypes.CDLL(None), ctypes.c_void_p, 0x3038
def numbers(*values): return (ctypes.c_int * len(values))(*values)
gl.eglGetDisplay.restype = gl.eglCreatePbufferSurface.restype = gl.eglCreateContext.restype = pointer
display, config = pointer(gl.eglGetDisplay(None)), pointer()
gl.eglInitialize(display, None, None)
gl.eglChooseConfig(display, numbers(0x3033, 1, 0x3040, 4, NONE), ctypes.byref(config), 1, numbers(0))
surface = pointer(gl.eglCreatePbufferSurface(display, config, numbers(0x3057, 64, 0x3056, 64, NONE)))
context = pointer(gl.eglCreateContext(display, config, None, numbers(0x3098, 2, NONE)))
gl.eglMakeCurrent(display, surface, surface, context)
for _ in range(2):
    gl.glClear(0x4000)
    gl.eglSwapBuffers(display, surface)
print("drawn", flush=True)
signal.pause()
"""


@needs("apitrace", "Xvfb")
def test_a_program_that_outlives_its_launcher_is_stopped_and_its_frames_are_kept(tmp_path):
    # The launcher ends once the game has drawn its frames, which apitrace has not written yet.
    (tmp_path / "game.py").write_text(RESTING_GAME)
    launcher = tmp_path / "game.sh"
    launcher.write_text("""#!/bin/sh
        rm -f said && mkfifo said
        /usr/bin/python3 game.py > said &
        read -r line < said
    """)
    launcher.chmod(0o755)
    retrace("add", "cases.yaml", "--frame", 1, "--seconds", 300, "--backend", GLES, "--", launcher)
    assert cases_in(tmp_path / "cases.yaml")[0]["name"] == "game.sh"
