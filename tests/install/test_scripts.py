"""scripts/setup on a stand-in for apt, and what scripts/in-debian refuses."""
import os
from pathlib import Path

import pytest

from support.programs import SOURCE, run


def run_setup(installed, offered):
    """Both are shell patterns. apt offers nothing until it was updated. Returns the output and apt-get's calls."""
    for name, body in {
        "dpkg-query": f'case $4 in {installed}) echo installed;; *) exit 1;; esac',
        "apt-cache": f'[ ! -e updated ] || case $2 in {offered}) echo "$2 | 1.0";; esac',
        "apt-get": 'echo "$*" >>calls; touch updated',
        "sudo": 'exec "$@"',
    }.items():
        Path(name).write_text(f"#!/bin/bash\nshopt -s extglob\n{body}\n")
        Path(name).chmod(0o755)
    Path("calls").write_text("")
    output = run(SOURCE / "scripts/setup", "test", env={"PATH": f"{Path.cwd()}:{os.environ['PATH']}"}).output
    return output, [line.split() for line in Path("calls").read_text().splitlines()]


def test_a_bare_system_gets_every_tool_that_it_offers():
    output, (update, install) = run_setup(installed="none", offered="*")
    assert update[0] == "update" and {"g++", "gfxreconstruct", "python3-renderdoc"} <= set(install)
    assert "skip" not in output


def test_a_tool_that_the_system_lacks_is_named_and_left_out():
    lacking = "gfxreconstruct|*renderdoc*"
    output, (_, install) = run_setup(installed="none", offered=f"!({lacking}|jq)")
    assert "jq" in install and "gfxreconstruct" not in install  # Only the optional ones may be absent.
    assert "skip: gfxreconstruct python3-renderdoc librenderdoc-dev" in output
    output, calls = run_setup(installed=f"!({lacking})", offered=f"!({lacking})")
    assert "skip: gfxreconstruct" in output and calls == []


@pytest.mark.parametrize("file, text, cause", [("notes", "mine", "is not empty"),
                                               ("retrace-suite", "bookworm", "holds bookworm, not trixie")])
def test_in_debian_keeps_out_of_other_folders(file, text, cause):
    Path(file).write_text(text)
    assert cause in run(SOURCE / "scripts/in-debian", ".", "true", status=2).stderr
    assert os.listdir() == [file]
