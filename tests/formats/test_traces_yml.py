"""A traces.yml as a manifest: `retrace run`, retrace_tests, CTest, and `retrace convert`."""
import json
from pathlib import Path

import pytest
import yaml
from PIL import Image

from support.cmake_project import write_cmake_lists
from support.piglit import BLUE, DEVICE, GREEN, RED, checksum_of, list_dialect, map_dialect, pixels_of, write_trace
from support.programs import CORPUS, RETRACE_TESTS, needs_corpus, retrace, run
from support.system import needs_gfxreconstruct, needs_renderdoc

STALE = "f" * 32
COLOURS = {"demos/a:b=1.trace": RED, "green.trace": GREEN, "blue.trace": BLUE}
RIGHT = {path: checksum_of(colour) for path, colour in COLOURS.items()}


@pytest.fixture(autouse=True)
def db():
    for path, colour in COLOURS.items():
        write_trace(Path("replayer-db", path), colour)


def results(folder="retrace-results"):
    found = [json.loads(file.read_text()) for file in Path(folder).rglob("result.json")]
    return {result["case"]: result for result in found}


def with_labels(checksums):
    """The last of them is slow, and one more trace hangs."""
    return map_dialect(checksums) + f"      label: [slow]\n  gone.trace:\n    {DEVICE}: {{label: [hang]}}\n"


@pytest.mark.parametrize("dialect", [list_dialect, map_dialect])
def test_each_trace_is_held_against_its_checksum(dialect):
    Path("traces.yml").write_text(dialect({**RIGHT, "green.trace": STALE, "gone.trace": STALE}))
    retrace("run", "traces.yml", "--device-name", DEVICE, status=1)
    assert {case: result["status"] for case, result in results().items()} == {
        "demos/a:b=1.trace": "pass", "green.trace": "fail", "blue.trace": "pass", "gone.trace": "error"}
    assert RIGHT["green.trace"] in results()["green.trace"]["message"]
    assert Path("retrace-results/demos_a_b_1.trace/DirectGLES/actual.png").exists()


def test_ways_to_name_the_device_and_the_db(tmp_path):
    Path("traces.yml").write_text(map_dialect({"blue.trace": RIGHT["blue.trace"]}))
    assert f"the known ones are {DEVICE}" in retrace("run", "traces.yml", status=2).stderr
    Path("replayer-db").rename("elsewhere")
    retrace("run", "traces.yml", "--device", DEVICE, "--db-path", "elsewhere")
    environment = {"PIGLIT_REPLAY_DEVICE_NAME": DEVICE, "RETRACE_DB_PATH": "elsewhere", "GALLIUM_DRIVER": "softpipe"}
    run(RETRACE_TESTS, "--manifest", "traces.yml", "--output", "out", env=environment)
    assert results("out")["blue.trace"]["renderer"] == "softpipe"

    url = (tmp_path / "elsewhere").as_uri()
    Path("traces.yml").write_text(f"traces-db: {{download-url: '{url}/'}}\n" + Path("traces.yml").read_text())
    retrace("run", "traces.yml", "--device", DEVICE)


def test_a_cut_trace_is_an_error_and_no_update_takes_its_picture():
    trace = Path("replayer-db/cut.trace")
    write_trace(trace, *[GREEN] * 40, chunk_size=512)
    trace.write_bytes(trace.read_bytes()[:-51])
    text = map_dialect({"cut.trace": STALE})
    Path("traces.yml").write_text(text)
    assert "is cut short" in retrace("run", "traces.yml", "--device", DEVICE, "--update-goldens", status=1).output
    assert Path("traces.yml").read_text() == text


def test_an_update_changes_the_stale_checksums_and_no_other_byte():
    def file_with(checksum):
        text = list_dialect({**RIGHT, "green.trace": f'"{checksum}"   # was {STALE}'})
        text += f"      - device: other\n        checksum: {STALE}"
        return ("\ufeff# Größe\n" + text).replace("\n", "\r\n").encode()

    Path("traces.yml").write_bytes(file_with(STALE))
    retrace("run", "traces.yml", "--device-name", DEVICE, "--update-goldens")
    assert Path("traces.yml").read_bytes() == file_with(RIGHT["green.trace"])


def test_through_ctest_with_labels_and_parallel_updates():
    Path("traces.yml").write_text(with_labels(dict.fromkeys(COLOURS, STALE)))
    Path("replayer-db").rename("db")
    write_cmake_lists(Path(), f"retrace_discover_cases(MANIFEST traces.yml DEVICE_NAME {DEVICE} DB_PATH db)")
    run("cmake", "-S", ".", "-B", "build", "-G", "Ninja")
    ctest = ["ctest", "--test-dir", "build", "--no-tests=error"]

    def names(*selection):
        return [test["name"] for test in json.loads(run(*ctest, "--show-only=json-v1", *selection).stdout)["tests"]]

    assert set(names("-L", "retrace")) == {f"retrace.{name}.trace.DirectGLES"
                                           for name in ["blue", "demos_a_b_1", "green"]}
    assert names("-L", "slow") == ["retrace.blue.trace.DirectGLES"]
    assert "3 tests failed" in run(*ctest, status=None).stdout
    run(*ctest, "-j3", env={"RETRACE_UPDATE_GOLDENS": 1})
    assert Path("traces.yml").read_text() == with_labels(RIGHT)
    run(*ctest)


def test_convert_gives_a_manifest_that_passes():
    Path("traces.yml").write_text(with_labels(RIGHT))
    retrace("convert", "traces.yml", "--device", DEVICE, "-o", "new/cases.yaml", env={"GALLIUM_DRIVER": "softpipe"})
    text = Path("new/cases.yaml").read_text()
    cases = yaml.safe_load(text)["cases"]
    assert [case["trace_file"] for case in cases] == list(COLOURS)
    assert cases[2]["labels"] == ["slow"] and "#   gone.trace (hang)" in text
    for case, colour in zip(cases, COLOURS.values()):
        assert Image.open(Path("new/goldens", case["golden"])).tobytes() == pixels_of(colour)
    retrace("run", "new/cases.yaml")
    assert {(result["ssim"], result["renderer"]) for result in results().values()} == {(1, "softpipe")}


def test_convert_makes_no_golden_of_a_wrong_picture_and_overwrites_nothing():
    Path("traces.yml").write_text(list_dialect({"green.trace": STALE, "blue.trace": RIGHT["blue.trace"]}))
    convert = ["convert", "traces.yml", "--device-name", DEVICE]
    assert "NO GOLDEN green.trace" in retrace(*convert, status=1).stdout
    assert [file.name for file in Path("goldens").iterdir()] == ["blue.trace.png"]
    retrace("run", "cases.yaml", "--update-goldens=missing")
    assert "cases.yaml: exists already" in retrace(*convert, status=2).stderr
    assert "green.trace.png: exists already" in retrace(*convert, "-o", "other.yaml", status=2).stderr
    assert "is the file to convert" in retrace(*convert, "-o", "traces.yml", "--force", status=2).stderr


@needs_corpus
@needs_gfxreconstruct
@needs_renderdoc
def test_captures_of_other_formats_run_and_convert():
    captures = ["vkcube.gfxr", "vkcube.rdc"]
    Path("traces.yml").write_text(map_dialect(dict.fromkeys(captures, STALE)))
    options = ["traces.yml", "--device-name", DEVICE, "--db-path", CORPUS / "other-formats"]
    retrace("run", *options, "--update-goldens")
    assert STALE not in Path("traces.yml").read_text()
    retrace("convert", *options)
    cases = yaml.safe_load(Path("cases.yaml").read_text())["cases"]
    assert [case["target_call"] for case in cases] == [10, 14]
    assert [case["ci_backends"] for case in cases] == [["DirectVulkan"]] * 2
    retrace("run", "cases.yaml")
