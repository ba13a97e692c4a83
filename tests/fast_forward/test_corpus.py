"""Real traces. RETRACE_WHOLE_CORPUS=1 replays all of them instead of a quick choice."""
import os

import pytest
import yaml

from support.fast_forward import assert_same_picture
from support.programs import CORPUS, needs_corpus

pytestmark = needs_corpus
# Their full replay takes seconds.
SLOW = ("glmark2", "gltrim", "gl4es_glsl", "gl4es_neverball", "stonetower", "mesa_glxgears")


def cases():
    if not CORPUS.is_dir():
        return []
    manifest = yaml.safe_load((CORPUS / "cases.yaml").read_text())
    return [pytest.param(CORPUS / "traces" / case.get("trace_archive", case["trace_file"]), case["target_call"],
                         id=case["name"])
            for case in manifest["cases"]
            if os.environ.get("RETRACE_WHOLE_CORPUS") or not case["name"].startswith(SLOW)]


@pytest.mark.parametrize("trace, call", cases())
def test_the_picture_is_that_of_the_full_replay(trace, call):
    assert_same_picture(trace, "--call", call, may_have_errors=True)


def test_frames_of_display_lists_are_left_out():
    account, _ = assert_same_picture(CORPUS / "gl4es/fixtures/neverball.tgz", "--call", 78750, may_have_errors=True)
    assert account["fast_forwarded"] and account["calls_left_out"] > 10_000
