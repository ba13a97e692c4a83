"""The ES fixtures on ANGLE. It runs where RETRACE_ANGLE_DIR names a folder with its libEGL.so and libGLESv2.so."""
import json
import os
from pathlib import Path

import pytest

from support.programs import SOURCE, retrace

ANGLE = os.environ.get("RETRACE_ANGLE_DIR")
SETTINGS = {"ANGLE_DEFAULT_PLATFORM": "vulkan",
            # On lavapipe, ANGLE offers ES 3.2 only with these.
            "ANGLE_FEATURE_OVERRIDES_ENABLED": "exposeNonConformantExtensionsAndVersions:exposeES32ForTesting"}


@pytest.mark.skipif(not ANGLE, reason="RETRACE_ANGLE_DIR is not set")
def test_the_es_fixtures_pass_on_angle():
    retrace("run", SOURCE / "fixtures" / "cases.yaml", "--label", "es", "--backend", "DirectGLES", "--lane", "monolith",
            "--library", Path(ANGLE, "libEGL.so"), "--library", Path(ANGLE, "libGLESv2.so"),
            env={name: os.environ.get(name, value) for name, value in SETTINGS.items()})
    renderers = [json.loads(path.read_text())["renderer"] for path in Path().glob("retrace-results/*/*/result.json")]
    assert renderers and all("ANGLE" in renderer for renderer in renderers)
