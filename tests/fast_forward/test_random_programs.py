"""RETRACE_SEEDS=100:400 tries other seeds than the quick set."""
import os

import pytest

from support.fast_forward import assert_same_picture
from support.random_gl.buffers import Buffers
from support.random_gl.fixed_function import FixedFunction
from support.random_gl.images import Images
from support.random_gl.renders import Renders


@pytest.mark.parametrize("kind", [Renders, Images, Buffers, FixedFunction])
@pytest.mark.parametrize("seed", range(*map(int, os.environ.get("RETRACE_SEEDS", "0:6").split(":"))))
def test_a_random_program_gives_the_same_picture(seed, kind):
    account, _ = assert_same_picture(kind(seed).gl.save("random.trace"))
    doubts = [line for line in account["explanation"] if line.startswith("Every call")]
    keeps_history = any(line.startswith("Every call before") for line in doubts)
    assert account["fast_forwarded"] and (account["calls_left_out"] > 0 or keeps_history)
    assert all("outer glPopAttrib" in line or "that nothing was drawn with" in line for line in doubts)
