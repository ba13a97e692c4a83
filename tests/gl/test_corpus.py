"""The corpus: every row passes, and by eglretrace's rules each picture is that of eglretrace, pixel for pixel."""
import shutil
import tarfile
from pathlib import Path

import pytest
import yaml

from support.programs import CORPUS, needs_corpus, retrace, run
from support.project import pixels

DRIVERS = {"DirectGLES": {}, "DirectVulkan": {"GALLIUM_DRIVER": "zink"}}
CASES = yaml.safe_load((CORPUS / "cases.yaml").read_text())["cases"] if CORPUS.is_dir() else []
# GLFW picked a configuration with samples for these, which eglretrace leaves out.
SMOOTHED = {f"gltrim-tests_{name}" for name in ("2dfonts", "red_triangle", "shadowmaps", "textured_cube")}


def trace_of(case):
    if "trace_archive" not in case:
        return CORPUS / "traces" / case["trace_file"]
    with tarfile.open(CORPUS / "traces" / case["trace_archive"]) as archive, open("unpacked.trace", "wb") as file:
        member = next(each for each in archive if Path(each.name).name == case["trace_file"])
        shutil.copyfileobj(archive.extractfile(member), file)
    return Path("unpacked.trace")


@needs_corpus
@pytest.mark.parametrize("case, backend", [pytest.param(case, backend, id=f"{case['name']}.{backend}")
                                           for case in CASES for backend in case.get("ci_backends", DRIVERS)])
def test_the_row_passes_with_the_picture_of_eglretrace(case, backend):
    environment = {"LIBGL_ALWAYS_SOFTWARE": "1"}
    retrace("run", CORPUS / "cases.yaml", "--case", case["name"], "--backend", backend, "--output", "out",
            env=environment)
    ours = pixels(Path("out", case["name"], backend, "actual.png"))
    call = case["target_call"]
    if case["name"] in SMOOTHED:
        retrace("replay", trace_of(case), "--call", call, "--backend", backend, "--eglretrace-windows",
                "-o", "plain.png", env=environment)
        assert ours != pixels(Path("plain.png"))
        ours = pixels(Path("plain.png"))
    if backend == "DirectGLES" and ours == pixels(CORPUS / "goldens" / case["golden"]):
        return  # The golden is eglretrace's picture on llvmpipe. Another release of Mesa needs a fresh one.
    run("eglretrace", "--headless", "-b", "--singlethread", "-S", call, "-s", "theirs.", trace_of(case),
        env={**environment, **DRIVERS[backend], "WAFFLE_PLATFORM": "surfaceless_egl"}, status=None)
    assert ours == pixels(Path(f"theirs.{call:010}.png"))
