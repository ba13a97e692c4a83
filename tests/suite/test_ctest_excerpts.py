"""A CTest test loads its excerpt of the manifest, and must act as if it had read the whole."""
import json
import re
import shlex
import tarfile
from pathlib import Path

import pytest

from support.programs import BUILD, RETRACE_TESTS, run
from support.project import square_trace
from support.store import cached_files

MANIFEST = """\
version: 1
x-shared: &shared {trace_archive: all.tgz, golden: g.png, ci: yes, ci_backends: [DirectGLES]}
cases:
  - {<<: *shared, name: a_b, trace_file: 1.trace}
  - {<<: *shared, name: other, trace_file: 2.trace, golden: other.png}
  - {<<: *shared, name: a/b, trace_file: 3.trace}
"""


@pytest.fixture(autouse=True)
def project():
    with tarfile.open("all.tgz", "w:gz") as archive:
        for number in (1, 2, 3):
            archive.add(square_trace().save(f"{number}.trace"))
    Path("cases.yaml").write_text(MANIFEST)


def commands(manifest="cases.yaml", *options, excerpts="my:excerpts"):
    """The arguments of each test, as ctest would list them."""
    script = run(RETRACE_TESTS, "--manifest", manifest, *options, "--ctest-script", "--ctest-excerpts", excerpts).stdout
    lines = re.findall(r"^add_test\((.*)\)$", script.replace("${output}", "out"), re.MULTILINE)
    return [shlex.split(line)[2:] for line in lines]


def rows_loaded(arguments):
    return run(RETRACE_TESTS, *arguments, "--gtest_filter=*", "--gtest_list_tests").stdout.count("MatchesGolden")


def result(arguments, status):
    run(RETRACE_TESTS, *arguments, status=status)
    file = max(Path("out").glob("*/*/result.json"), key=lambda path: path.stat().st_mtime_ns)
    content = json.loads(file.read_text())
    return file, {key: content[key] for key in ("case", "test_name", "status", "message", "labels", "commands")}


def test_ctest_gives_each_test_its_excerpt():
    Path("CTestTestfile.cmake").write_text(f"include([[{BUILD}/tests/retrace-discovery-1.cmake]])\n")
    tests = json.loads(run("ctest", "--show-only=json-v1").stdout)["tests"]
    assert all("--ctest-excerpt" in test["command"] for test in tests)
    assert 0 < rows_loaded(tests[-1]["command"][1:]) < len(tests) / 2


def test_a_test_loads_its_case_and_the_one_that_writes_its_golden():
    assert [rows_loaded(arguments) for arguments in commands()] == [1, 1, 2]


def test_names_folders_and_the_writer_of_a_golden_are_those_of_the_whole_manifest():
    last = [*commands()[2], "--update-goldens"]
    file, content = result(last, 1)
    assert re.fullmatch(r"a_b-\w{8}", file.parts[1]) and "Only retrace.a_b.DirectGLES writes" in content["message"]
    assert cached_files() == ["1.trace", "2.trace", "3.trace", "done"]
    assert result([*last, "--ctest-excerpt", ""], 1) == (file, content)


def test_a_manifest_that_has_changed_is_read_again():
    other = commands()[1]
    result([*other, "--update-goldens"], 0)
    Path("cases.yaml").write_text(MANIFEST.replace("other.png", "OTHER.png"))
    assert "OTHER.png" in result(other, 1)[1]["message"]
    Path("cases.yaml").write_text(MANIFEST.replace("name: other", "name: renamed"))
    assert "no test ran" in run(RETRACE_TESTS, *other, status=2).stderr


@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_text(file.read_text().replace("g.png", "x"))])
def test_without_its_excerpt_a_test_reads_the_manifest(damage):
    first = commands()[0]
    damage(Path("my:excerpts"))
    assert rows_loaded(first) == 3


def test_tests_are_listed_where_no_excerpt_can_be_written():
    assert [rows_loaded(arguments) for arguments in commands(excerpts="cases.yaml/excerpts")] == [3, 3, 3]


def test_an_excerpt_of_a_traces_yml():
    Path("traces.yml").write_text("traces:\n  1.trace: {elsewhere: {checksum: a}}\n"
                                  + "".join(f"  {number}.trace: {{here: {{checksum: b}}}}\n" for number in (2, 3)))
    last = commands("traces.yml", "--device-name", "here")[1]
    assert rows_loaded(last) == 1
    assert result([*last, "--update-goldens"], 0)[1]["case"] == "3.trace"
    assert Path("traces.yml").read_text().count("checksum: b}") == 1
