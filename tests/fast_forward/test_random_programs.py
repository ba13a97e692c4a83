"""RETRACE_SEEDS=100:400 tries other seeds than the quick set."""
import os
import re

import pytest

from support.fast_forward import assert_same_picture
from support.random_gl.buffers import Buffers
from support.random_gl.fixed_function import FixedFunction
from support.random_gl.images import Images
from support.random_gl.renders import Renders

QUICK_SEEDS = range(6)
SEEDS = range(*map(int, os.environ["RETRACE_SEEDS"].split(":"))) if "RETRACE_SEEDS" in os.environ else QUICK_SEEDS
KEPT_HISTORY = re.compile(r"Every call before .* that nothing was drawn with\.")


@pytest.mark.parametrize("kind", [Renders, Images, Buffers, FixedFunction])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_gives_the_same_picture(seed, kind):
    account, _ = assert_same_picture(kind(seed).gl.save("random.trace"))
    doubts = [line for line in account["explanation"] if line.startswith("Every call")]
    histories = [line for line in doubts if kind is FixedFunction and KEPT_HISTORY.fullmatch(line)]
    assert account["fast_forwarded"]
    # Outside the quick set, a history may reach to the end of the program.
    assert account["calls_left_out"] > 0 or (histories and seed not in QUICK_SEEDS)
    assert all("outer glPopAttrib" in line or line in histories for line in doubts)
