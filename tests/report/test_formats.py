"""The terminal's summary, JUnit XML and Markdown: what they hold, and that users' text stays text."""
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.outputs import TRICKY, write_row
from support.programs import retrace, run

OUTPUT = Path("output")
STATUSES = ["pass", "flake", "expected_failure", "fail", "crash", "timeout", "error", "unexpected_pass"]


def report(*arguments, status=1):
    return retrace("report", OUTPUT, "--junit", "junit.xml", "--markdown", "summary.md", *arguments, status=status)


def write_each_status():
    for status in STATUSES:
        write_row(OUTPUT, f"case_{status}", status=status, message=f"because of {status}", log=f"log of {status}\n",
                  ssim=0.9899999, seconds=1.25, commands={"repeat": f"retrace run --case case_{status}"},
                  attempts=[{"status": "crash", "message": "SIGSEGV"}] if status == "flake" else [])


def rendered_markdown():
    """The summary as GitHub's own parser reads it, with raw HTML let through."""
    if not shutil.which("cmark-gfm"):
        pytest.skip("needs cmark-gfm")
    html = run("cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough", "summary.md").stdout
    return ElementTree.fromstring(f"<body>{html}</body>")


def table_rows(table):
    return [["".join(cell.itertext()) for cell in row] for row in table.findall("tbody/tr")]


def test_the_summary_ends_with_the_failures_and_the_totals():
    write_each_status()
    lines = report().stdout.splitlines()
    assert lines[-2] == ("5 of 8 rows failed (1 pass, 1 flake, 1 expected failure, 1 fail, 1 crash, 1 timeout, "
                         "1 error, 1 unexpected pass)")
    assert sorted(line.split(": because of ")[1] for line in lines[-7:-2]) == sorted(STATUSES[3:])
    text = "\n".join(lines)
    assert text.index("because of flake") < text.index("retrace run --case case_crash")
    assert "case_pass" not in text and "\x1b" not in text
    assert report("--quiet").stdout.splitlines() == lines[-2:]


def test_junit_maps_each_status():
    write_each_status()
    write_row(OUTPUT, "case_pass", "DirectVulkan", "verify", seconds=2)
    report()
    root = ElementTree.parse("junit.xml").getroot()
    assert root.attrib == {"name": "retrace", "tests": "9", "failures": "2", "errors": "3", "skipped": "1",
                           "time": "12.000"}
    assert [(suite.get("name"), suite.get("tests")) for suite in root] == [("retrace.DirectGLES", "8"),
                                                                           ("retrace.DirectVulkan.verify", "1")]
    cases = {case.get("name").split(".")[1]: case for case in root[0]}
    assert {name: [child.tag for child in case][1:2] for name, case in cases.items()} == {
        "case_pass": [], "case_flake": ["flakyFailure"], "case_expected_failure": ["skipped"], "case_fail": ["failure"],
        "case_unexpected_pass": ["failure"], "case_crash": ["error"], "case_timeout": ["error"],
        "case_error": ["error"]}
    failed = cases["case_fail"]
    assert failed.find("failure").attrib == {"type": "fail", "message": "because of fail"}
    assert "retrace run --case case_fail" in failed.findtext("failure")
    assert failed.findtext("system-out") == "log of fail\n"
    assert failed.find(".//property[@name='ssim']").get("value") == "0.989999"


def test_junit_keeps_the_end_of_a_long_log():
    write_row(OUTPUT, "long", status="crash", log="".join(f"line {number:05}\n" for number in range(10_000)))
    report()
    first, *kept = ElementTree.parse("junit.xml").findtext(".//system-out").splitlines()
    assert first == f"[the first {11 * (10_000 - len(kept))} bytes are only in log.txt]"
    assert kept == [f"line {number:05}" for number in range(10_000 - len(kept), 10_000)]


def test_markdown_has_totals_then_failures_then_remarks():
    write_each_status()
    report("--title", "main 1234abcd")
    page = rendered_markdown()
    assert page.findtext("h2") == "❌ main 1234abcd"
    backends, failures, remarks = map(table_rows, page.findall("table"))
    assert backends == [["DirectGLES", "3", "5", "0", "10 s", "llvmpipe"]]
    assert len(failures) == 5 and ["fail", "case_fail", "DirectGLES", "0.989999", "because of fail"] in failures
    assert [row[0] for row in remarks] == ["expected failure", "flake"]
    assert "retrace run --case case_crash" in page.findtext("details/pre/code")


def test_markdown_stays_within_a_job_summary():
    for number in range(130):
        write_row(OUTPUT, f"case{number}", status="fail", message="<" * 20_000)
    report("--quiet")
    assert Path("summary.md").stat().st_size < 1 << 20
    assert "The HTML report has the other 30." in Path("summary.md").read_text()


def test_users_text_stays_text():
    name = f"_a_ ~~b~~ {TRICKY}"
    write_row(OUTPUT, name, TRICKY[9:], folder="tricky", status="fail", message=f"{name}\n```\n# two", renderer=name,
              log=name.encode() + b"\r\n\x00\x1b[2J\xff\xef\xbf\xbf")
    report("--title", name)

    junit = ElementTree.parse("junit.xml")
    assert junit.getroot().get("name") == name
    assert junit.find(".//property[@name='case']").get("value") == name
    assert f"{name}\n```\n# two" in junit.findtext(".//failure")
    assert junit.findtext(".//system-out") == name + "\n\\x00\\x1b[2J\ufffd\\uffff"

    page = rendered_markdown()
    assert not {"img", "script", "a", "em", "del", "h1"} & {element.tag for element in page.iter()}
    assert page.findtext("h2") == f"❌ {name}"
    assert table_rows(page.findall("table")[1]) == [["fail", name, TRICKY[9:], "1.000000", f"{name} …"]]
    assert f"{name}\n```\n# two" in page.findtext("details/pre/code")


def test_control_characters_never_reach_the_terminal():
    controls = "\x1b]0;title\x07\r\x9b2J\u202e"
    for case in ("one", "two"):
        write_row(OUTPUT, case + controls, folder=case, status="crash", message=controls, renderer=controls)
    text = report().stdout
    assert text.replace("\n", "").isprintable()
    assert "one\\x1b]0;title\\x07\\x0d\\x9b2J\\u202e" in text


def test_every_summary_names_each_backends_renderer_and_version():
    write_row(OUTPUT, "a", renderer="llvmpipe", driver_version="4.5 Mesa 1")
    write_row(OUTPUT, "b", renderer="llvmpipe", driver_version="ES 3.2 Mesa 1")
    write_row(OUTPUT, "c", renderer="softpipe", driver_version="3.3")
    write_row(OUTPUT, "a", "DirectVulkan", renderer="zink", driver_version="4.6 Mesa 2")
    texts = [report(status=0).stdout]
    for text in texts + [Path(file).read_text() for file in ("summary.md", "output/report.html")]:
        assert "llvmpipe, version 4.5 Mesa 1 / ES 3.2 Mesa 1; softpipe, version 3.3" in text
        assert "zink, version 4.6 Mesa 2" in text
    vulkan = ElementTree.parse("junit.xml").find("*[@name='retrace.DirectVulkan']")
    assert [vulkan.find(f".//*[@name='{name}']").get("value") for name in ("renderer", "driver_version")] == [
        "zink", "4.6 Mesa 2"]


def test_a_skipped_row_is_no_pass_and_no_failure():
    write_row(OUTPUT, "a", status="skip", message="no driver thread")
    assert "0 of 1 row passed (1 skip)" in report().stdout
    write_row(OUTPUT, "b")
    assert "1 of 2 rows passed (1 pass, 1 skip)" in report(status=0).stdout
    assert ElementTree.parse("junit.xml").find(".//skipped").get("message") == "no driver thread"
    assert "| DirectGLES | 1 | 0 |" in Path("summary.md").read_text()
