"""A file of our own tests in which nothing ran does not show as passed."""
import json
import shutil
import sys
from pathlib import Path

import pytest

from support.programs import BUILD, SOURCE, run

SKIPS, PASSES, FAILS = "def test_a(): pytest.skip()\n", "def test_b(): pass\n", "def test_c(): assert False\n"


@pytest.mark.parametrize("tests, status", [
    (SKIPS, 77), ("pytest.importorskip('no_such_module')\n", 77), (SKIPS + PASSES, 0), (SKIPS + FAILS, 1), ("", 5)])
def test_the_exit_status_tells_a_file_that_was_skipped_whole(tests, status):
    shutil.copy(SOURCE / "tests" / "conftest.py", ".")
    Path("test_it.py").write_text("import pytest\n" + tests)
    run(sys.executable, "-B", "-m", "pytest", "test_it.py", status=status, env={"PYTHONPATH": SOURCE / "tests"})


def test_ctest_knows_that_status_for_every_file():
    # In a folder of its own, since ctest rewrites the log of the run that this test is part of.
    Path("CTestTestfile.cmake").write_text(f'subdirs("{BUILD}/tests")')
    tests = json.loads(run("ctest", "-L", "end-to-end", "--show-only=json-v1").stdout)["tests"]
    assert tests and all({"name": "SKIP_RETURN_CODE", "value": 77} in test["properties"] for test in tests)
