"""The worker builds alone, with few libraries and nothing that only glibc has."""
import re
from pathlib import Path

import pytest

from support.programs import BUILD, SOURCE, run

WORKER = BUILD / "bin" / "retrace-worker"


def test_the_preset_configures_the_worker_and_nothing_of_the_hosts():
    run("cmake", "-S", SOURCE, "-B", "build", "--preset", "worker")
    targets = run("ninja", "-C", "build", "-t", "targets", "all").stdout
    assert "bin/retrace-worker:" in targets and "runner/host" not in targets
    assert not re.search("OpenCV|yaml|CURL|LibArchive|GTest|CLI11|spng", Path("build/CMakeCache.txt").read_text())


def test_it_needs_few_libraries():
    needed = set(re.findall(r"NEEDED +lib([a-z+_]+)", run("objdump", "-p", WORKER).stdout))
    assert needed - {"c", "m", "dl", "stdc++", "gcc_s", "asan", "ubsan"} <= {
        "epoxy", "fmt", "nettle", "xxhash", "snappy", "z", "zstd", "brotlidec"}


def test_musl_has_each_function_that_it_takes_from_glibc():
    musl = next(Path("/lib").glob("ld-musl-*.so.1"), None)
    if musl is None:
        pytest.skip("musl is not installed")
    taken = set(re.findall(r" (\w+)@GLIBC_", run("nm", "-D", "--undefined-only", WORKER).stdout))
    offered = set(run("nm", "-D", "--defined-only", "--format=just-symbols", musl).stdout.split())
    taken.discard("pthread_cond_clockwait")  # libstdc++'s headers call it only where the C library has it.
    # glibc's headers put names with two underscores in the place of standard ones.
    assert "fork" in taken and {name for name in taken - offered if not name.startswith("__")} == set()
