"""bin/retrace starts quickly: it replays a bare trace itself, and becomes retrace-full for everything else."""
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from support.programs import RETRACE, retrace, run
from support.project import pixels, square_picture, square_trace


@pytest.fixture
def without_full_program():
    Path("bin").mkdir()
    shutil.copy(RETRACE.with_name("retrace-worker"), "bin")
    return shutil.copy(RETRACE, "bin")


def slow_libraries(program):
    return set(re.findall(r"lib(opencv_core|archive|curl|cpp-httplib)\.so", run("ldd", program).stdout))


def test_it_loads_none_of_the_slow_libraries():
    assert slow_libraries(RETRACE.with_name("retrace-full")) >= {"opencv_core", "archive", "curl"}
    assert slow_libraries(RETRACE) == set()


def test_it_holds_the_runtime_and_the_small_libraries():
    if "RETRACE_QUICK_START:BOOL=ON" not in (RETRACE.parents[1] / "CMakeCache.txt").read_text():
        pytest.skip("built without RETRACE_QUICK_START")
    needed = set(re.findall(r"NEEDED +lib(\S+?)\.so", run("objdump", "-p", RETRACE).stdout))
    assert "c" in needed and needed <= {"c", "m", "nettle", "spng"}


def test_it_replays_a_bare_trace_itself(without_full_program):
    run(without_full_program, "replay", square_trace().save("a.trace"), "-o", "out.png")
    assert pixels(Path("out.png")) == pixels(square_picture())


def test_an_archive_goes_to_the_full_program(without_full_program):
    with tarfile.open("a.TGZ", "w:gz") as archive:
        archive.add(square_trace().save("a.trace"))
    arguments = ["replay", "a.TGZ", "-o", "out.png"]
    assert "retrace-full is neither in" in run(without_full_program, *arguments, status=2).stderr
    retrace(*arguments)
    assert pixels(Path("out.png")) == pixels(square_picture())


@pytest.mark.parametrize("arguments", [["--help"], [], ["a.trace", "--call", "x"], ["missing.trace", "-o", "out.png"]])
def test_both_programs_give_the_same_answer(arguments):
    light, full = (run(program, "replay", *arguments, status=None)
                   for program in (RETRACE, RETRACE.with_name("retrace-full")))
    assert (light.returncode, light.output) == (full.returncode, full.output)


def test_it_works_through_a_link():
    Path("link").symlink_to(RETRACE)
    assert run("./link", "--version").stdout == retrace("--version").stdout
