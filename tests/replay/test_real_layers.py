"""The real MobileGL and gl4es. RETRACE_REAL_MOBILEGL names a libMobileGL.so, and RETRACE_REAL_GL4ES a libGL.so.1."""
import json
import os
from pathlib import Path

import pytest

from support.frame_server import FrameServer
from support.programs import CORPUS, SOURCE, needs_corpus, retrace

CASES = SOURCE / "fixtures" / "cases.yaml"
MOBILEGL, GL4ES = os.environ.get("RETRACE_REAL_MOBILEGL"), os.environ.get("RETRACE_REAL_GL4ES")
needs_mobilegl = pytest.mark.skipif(not MOBILEGL, reason="RETRACE_REAL_MOBILEGL is not set")


def renderers():
    return [json.loads(path.read_text())["renderer"] for path in Path().glob("retrace-results/*/*/result.json")]


def bisect(case):
    return json.loads(retrace("bisect", CASES, "--case", case, "--bad-library", MOBILEGL, "--json", status=None).stdout)


@needs_mobilegl
def test_fixtures_pass_on_mobilegl():
    retrace("run", CASES, "--case", "neon-racer", "--case", "dungeon", "--backend", "DirectGLES", "--lane", "monolith",
            "--mobilegl-library", MOBILEGL)
    assert [renderer.startswith("Espryt") for renderer in renderers()] == [True, True]


@needs_mobilegl
def test_bisect_finds_nothing_where_mobilegl_is_right():
    assert bisect("neon-racer")["status"] == "same"


@needs_mobilegl
def test_serve_shows_the_draw_that_bisect_blames():
    found = bisect("voxel-world")
    if found["status"] == "same":
        pytest.skip("this MobileGL draws the terrain of voxel-world right")
    assert (found["status"], found["function"]) == ("differs", "glDrawElements")
    with FrameServer(CASES, "--case", "voxel-world", "--call", found["call"], "--mobilegl-library", MOBILEGL) as server:
        index = server.get("frame")["target_render"]
        assert server.renders()[index]["call"] == found["call"]
        assert server.image(index).tobytes() != server.image(index - 1).tobytes()


@needs_mobilegl
def test_two_equal_builds_of_mobilegl_loop_their_frame_and_pass():
    retrace("compare", CASES, "--case", "neon-racer", "--backend", "DirectGLES", "--lane", "monolith",
            "--mobilegl-library", MOBILEGL, "--new-env", "UNUSED=1", "--time-budget", 0)
    result, = Path().glob("retrace-comparison/*/*/result.json")
    assert json.loads(result.read_text())["base"]["speed"]["no_loop_because"] == ""


@needs_corpus
@pytest.mark.skipif(not GL4ES, reason="RETRACE_REAL_GL4ES is not set")
def test_gl4es_passes_its_own_traces():
    retrace("run", CORPUS / "gl4es" / "trace_cases.json", "--library", GL4ES)
    assert renderers() and all(renderer.startswith("GL4ES") for renderer in renderers())
