"""Mesa's TOML lists. The real ones name real servers, so they are only listed."""
import tomllib
from pathlib import Path

import pytest
import yaml
from PIL import Image

from support.piglit import BLUE, GREEN, RED, pixels_of, write_trace
from support.programs import CORPUS, RETRACE_TESTS, needs_corpus, retrace, run

CHECKSUM = "ab" * 32
LIST = f"""[traces_db]
download_url = "file:///nowhere/"

[devices]
soft = {{ sysmem = 8000 }}

[[traces]]
path = "demos/a:b.trace"
devices = {{
    soft = {{ checksum = "{CHECKSUM}", singlethread = true, }},
}}

[[traces]]
path = "./b.trace"
nonloopable = true
sysmem = 100
replay_args = ["--samples", "4"]
[traces.devices.soft]
checksum = "{CHECKSUM}"

[[traces]]
path = "c.trace"
[traces.devices]
soft = {{ checksum = "{CHECKSUM}" }}

[[traces]]
path = "skipped.trace"
devices = {{ soft = {{ checksum = "", skip = true }}, other = {{ checksum = "" }} }}
"""


def query(file, *words, **options):
    return retrace("piglit", "query", "-y", file, *words, **options).stdout.splitlines()


@needs_corpus
@pytest.mark.parametrize("name", ["llvmpipe", "lavapipe", "panfrost", "amd-restricted"])
def test_mesas_lists_read_as_python_reads_them(name):
    file = CORPUS / "mesa-toml" / f"traces-{name}.toml"
    listed = tomllib.loads(file.read_text())
    assert query(file, "traces") == [trace["path"] for trace in listed["traces"]]
    assert query(file, "traces_db_download_url") == [listed["traces_db"]["download_url"]]
    for device in {device for trace in listed["traces"] for device in trace.get("devices", {})}:
        assert query(file, "traces", "-d", device, "-c") == [
            word for trace in listed["traces"] if device in trace.get("devices", {})
            for word in (trace["path"], trace["devices"][device]["checksum"])]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_skip_drops_a_trace_however_the_file_was_saved(encoding):
    Path("traces.toml").write_text(LIST, encoding=encoding, newline="\r\n")
    assert query("traces.toml", "traces", "-d", "soft") == ["demos/a:b.trace", "./b.trace", "c.trace"]
    assert query("-", "traces", "-d", "other", input=LIST) == ["skipped.trace"]


@pytest.mark.parametrize("old, new, complaint", [
    ("nonloopable", "nonlopable", "traces.toml:15: unknown key 'nonlopable'; the nearest known key is 'nonloopable'"),
    ("skip = true", "skp = true", "traces.toml:28: unknown key 'skp'"),
    ("sysmem = 100", "sysmem = -1", "traces.toml:16: sysmem must be"),
    ('path = "c.trace"', "path = c.trace", "traces.toml:22: not TOML"),
    ('path = "c.trace"', 'path = "./b.trace"', "./b.trace is listed twice for the device soft"),
    ("[devices]", "[cases]", "a manifest is YAML or JSON"),
])
def test_a_fault_is_named_with_its_line(old, new, complaint):
    Path("traces.toml").write_text(LIST.replace(old, new))
    assert complaint in retrace("piglit", "query", "-y", "traces.toml", "traces", status=2).stderr


def test_judging_by_checksum_is_refused_before_anything_runs():
    Path("traces.toml").write_text(LIST)
    for done in (retrace("run", "traces.toml", "--device-name", "soft", status=2),
                 retrace("run", "traces.toml", "--device-name", "soft", "--update-goldens", status=2),
                 run(RETRACE_TESTS, "--manifest", "traces.toml", "--device-name", "soft", status=2),
                 retrace("piglit", "compare", "yaml", "-d", "soft", "-y", "traces.toml", status=2),
                 retrace("piglit", "compare", "trace", "c.trace", CHECKSUM, status=2)):
        assert "retrace does not know how those are made" in done.stderr
    assert [file.name for file in Path().glob("*") if file.name.startswith(("re", "tr"))] == ["traces.toml"]
    assert Path("traces.toml").read_text() == LIST


def test_convert_takes_the_present_pictures_and_says_so():
    angle = '[[traces]]\npath = "angle/angle_trace_tests/chess"\ndevices = { soft = { checksum = "" } }\n'
    Path("traces.toml").write_text(LIST + angle)
    colours = {"demos/a:b.trace": RED, "b.trace": GREEN, "c.trace": BLUE}
    for path, colour in colours.items():
        write_trace(Path("replayer-db", path), colour)
    lines = retrace("convert", "traces.toml", "--device-name", "soft", "-j", 3, status=1).stdout.splitlines()
    assert lines[-2:] == ["Wrote cases.yaml. Cases: 3; with a golden: 3.",
                          "Look at the goldens: they were not held against the list's checksums."]
    assert any("ANGLE's traces are unsupported" in line for line in lines[:2])
    assert lines[2:4] == ["golden    demos/a:b.trace", "golden    ./b.trace"]  # Those that run alone come last.
    cases = yaml.safe_load(Path("cases.yaml").read_text())["cases"]
    assert [case.get("window_samples") for case in cases] == [None, 4, None]
    assert [Image.open(Path("goldens", case["golden"])).tobytes() for case in cases] == [*map(pixels_of,
                                                                                              colours.values())]
    retrace("run", "cases.yaml")


def test_compare_skips_an_angle_trace_and_hides_no_folder():
    Path("traces.toml").write_text("".join(f'[[traces]]\npath = "{path}"\ndevices = {{ soft = {{}} }}\n'
                                           for path in ("./b.trace", "angle/angle_trace_tests/chess")))
    write_trace(Path("b.trace"), RED)
    text = retrace("compare", "traces.toml", "--device-name", "soft", "--new-env", "A=1", "--no-speed").stdout
    assert "(1 pass, 1 skip)" in text and "ANGLE's traces are unsupported" in text
    assert Path("retrace-comparison/b.trace").is_dir()
