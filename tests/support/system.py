"""What differs from one system to the next: its tools, and what its Mesa can do."""
import functools
import json
import shutil

import pytest

from support.programs import retrace, run

needs_gfxreconstruct = pytest.mark.skipif(not shutil.which("gfxrecon-replay"), reason="GFXReconstruct is not installed")
needs_renderdoc = pytest.mark.skipif(run("/usr/bin/python3", "-c", "import renderdoc", status=None).returncode != 0,
                                     reason="python3-renderdoc is not installed")


@functools.cache
def mesa_version():
    """Of the system's driver, such as (22, 3)."""
    findings = json.loads(retrace("doctor", "--json", "--backend", "DirectGLES", "--lane", "monolith").stdout)
    return tuple(int(part) for part in findings["drivers"][0]["detail"].split("Mesa ")[-1].split(".")[:2])


def skip_without_driver_thread(backend="DirectGLES", lane="inproc"):
    """By the version, so that a thread which retrace fails to start or to see cannot turn into a skip."""
    if (backend, lane) == ("DirectGLES", "inproc") and mesa_version() >= (23, 0):
        pytest.skip("this llvmpipe has no driver thread")
