"""Trims a trace, and holds the result against the recording without relying on the command's own proof."""
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import Image

from support.fast_forward import replay
from support.programs import BUILD, retrace, run

needs_apitrace = pytest.mark.skipif(not shutil.which("eglretrace"), reason="apitrace is not installed")


@dataclass
class Trimmed:
    path: Path
    text: str  # What the command printed.

    @property
    def targets(self):
        """From the recording's call numbers to the new ones."""
        pairs = re.findall(r"call (\d+) of the recording is now call (\d+)", self.text)
        return {int(old): int(new) for old, new in pairs}

    @property
    def calls(self):
        return [line for line in run(BUILD / "bin" / "trace_dump", self.path).stdout.splitlines() if line[0] != "/"]

    @property
    def counts(self):
        return Counter(re.match(r"\d+ @\d+ (\w+)", call)[1] for call in self.calls)

    @property
    def size(self):
        return self.path.stat().st_size

    def lines(self, start):
        return [line for line in self.text.splitlines() if line.startswith(start)]


def trim(trace, *options, output="out.trace"):
    return Trimmed(Path(output), retrace("trim", trace, "-o", output, *options).stdout)


def trim_exactly(trace, *options, keeps_more=False):
    """Unless `keeps_more`, the first plan must hold, so that the proof hides no fault of the analysis."""
    trimmed = trim(trace, *options)
    assert bool(trimmed.lines("Kept")) == keeps_more, trimmed.text
    for old, new in trimmed.targets.items():
        whole, expected = replay(trace, "--full-replay", "--call", old)
        account, picture = replay(trimmed.path, "--full-replay", "--call", new)
        assert picture.size == expected.size and picture.tobytes() == expected.tobytes()
        assert len(account["messages"]) <= len(whole["messages"])
    return trimmed


def eglretrace_picture(trace, call):
    run("eglretrace", "--headless", "-b", "-S", call, "-s", f"{Path(trace).stem}.", trace,
        env={"WAFFLE_PLATFORM": "surfaceless_egl"})
    with Image.open(f"{Path(trace).stem}.{call:010}.png") as picture:
        return picture.size, picture.convert("RGB").tobytes()


def assert_same_in_eglretrace(trace, trimmed):
    for old, new in trimmed.targets.items():
        assert eglretrace_picture(trimmed.path, new) == eglretrace_picture(trace, old)
