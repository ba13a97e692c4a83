"""RETRACE_SEEDS=100:400 tries other seeds than the quick set."""
import os

import pytest

from support.fast_forward import assert_same_picture
from support.random_program import RandomProgram


@pytest.mark.parametrize("seed", range(*map(int, os.environ.get("RETRACE_SEEDS", "0:9").split(":"))))
def test_a_random_program_gives_the_same_picture(seed):
    account, _ = assert_same_picture(RandomProgram(seed).gl.save("random.trace"))
    assert account["fast_forwarded"] and account["calls_left_out"] > 0
    assert not any(line.startswith("Every call") for line in account["explanation"])
