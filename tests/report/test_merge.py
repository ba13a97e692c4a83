"""retrace report: merging output folders against a plan, and the exit statuses."""
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.outputs import write_row
from support.programs import retrace

MANIFEST = """\
version: 1
cases:
  - {name: menu, trace_file: menu.trace, golden: menu.png}
  - {name: world, trace_file: world.trace, golden: world.png, ci: false}
"""
ONE, TWO = Path("one"), Path("two")


@pytest.fixture(autouse=True)
def shards(private_folders):
    Path("cases.yaml").write_text(MANIFEST)
    for output, backend in ((ONE, "DirectGLES"), (TWO, "DirectVulkan")):
        for case in ("menu", "world"):
            write_row(output, case, backend)


def merge(*arguments, status):
    """Returns the terminal's text and each row's status, as the JUnit file has it."""
    done = retrace("report", *arguments, "--junit", "junit.xml", status=status)
    return done.output, {case.get("name"): case.find(".//property[@name='status']").get("value")
                         for case in ElementTree.parse("junit.xml").iter("testcase")}


def test_complete_shards_pass_and_the_page_goes_into_the_first_folder():
    output, rows = merge(TWO, ONE, "--manifest", "cases.yaml", status=0)
    assert list(rows.values()) == ["pass"] * 4
    assert "All 4 rows passed" in output and "Report: two/report.html" in output
    assert [str(page) for page in Path().rglob("*.html")] == ["two/report.html"]


def test_a_missing_shard_fails_and_every_file_is_still_written():
    output, rows = merge(ONE, "--manifest", "cases.yaml", "-o", "new/page.html", "--markdown", "summary.md", status=1)
    assert rows == {"retrace.menu.DirectGLES": "pass", "retrace.world.DirectGLES": "pass",
                    "retrace.menu.DirectVulkan": "error", "retrace.world.DirectVulkan": "error"}
    for text in (output, Path("new/page.html").read_text(), Path("summary.md").read_text()):
        assert "planned but has no result" in text and "2 of 4 rows failed" in text


def test_with_a_plan_an_empty_folder_means_that_every_row_is_missing():
    Path("empty").mkdir()
    assert list(merge("empty", "--manifest", "cases.yaml", status=1)[1].values()) == ["error"] * 4


@pytest.mark.parametrize("plan", [[], ["--manifest", "cases.yaml"]])
def test_a_row_with_two_results_fails_even_if_both_passed(plan):
    write_row(TWO, "menu", "DirectGLES")
    output, rows = merge(ONE, TWO, *plan, status=1)
    assert [name for name, status in rows.items() if status != "pass"] == ["retrace.menu.DirectGLES"]
    assert "2 results where it must have one: one/menu/DirectGLES (pass), two/menu/DirectGLES (pass)" in output


def test_shards_may_lie_below_one_folder():
    Path("all").mkdir()
    for shard in (ONE, TWO):
        shutil.move(shard, "all")
    assert len(merge("all", "--manifest", "cases.yaml", status=0)[1]) == 4


def test_the_selection_narrows_the_plan_and_a_note_names_what_is_left_out():
    write_row(ONE, "retired", status="crash")
    output, rows = merge(ONE, TWO, "--manifest", "cases.yaml", "--label", "in-ci", status=0)
    assert list(rows) == ["retrace.menu.DirectGLES", "retrace.menu.DirectVulkan"]
    assert "Left out 3 results outside the plan (1 failed): retrace.retired.DirectGLES" in output


def test_merging_without_a_plan_says_what_it_cannot_see():
    assert "without --manifest" in merge(ONE, TWO, status=0)[0]
    assert "without --manifest" not in merge(ONE, status=0)[0]


@pytest.mark.parametrize("status, exit_status", [
    ("flake", 0), ("expected_failure", 0), ("fail", 1), ("crash", 1), ("timeout", 1), ("error", 1),
    ("unexpected_pass", 1)])
def test_the_exit_status_follows_the_rows(status, exit_status):
    write_row(ONE, "menu", status=status)
    assert merge(ONE, status=exit_status)[1]["retrace.menu.DirectGLES"] == status


@pytest.mark.parametrize("plan", [[], ["--manifest", "cases.yaml"]])
@pytest.mark.parametrize("text, cause", [('{"format_version": 1, "ca', "not JSON"),
                                         ('{"format_version": 99}', "format_version 99")])
def test_a_damaged_result_is_that_rows_error(text, cause, plan):
    (ONE / "menu/DirectGLES/result.json").write_text(text)
    output, rows = merge(ONE, TWO, *plan, status=1)
    assert rows["retrace.menu.DirectGLES"] == "error" and list(rows.values()).count("pass") == 3
    assert "one/menu/DirectGLES/result.json" in output and cause in output


def test_a_result_with_only_the_promised_keys_is_enough():
    (ONE / "menu/DirectGLES/result.json").write_text(json.dumps({
        "format_version": 1, "case": "menu", "backend": "DirectGLES", "lane": "verify", "status": "pass",
        "message": "", "ssim": None, "renderer": "", "seconds": 0}))
    assert merge(ONE, status=0)[1]["retrace.menu.DirectGLES.verify"] == "pass"


def test_commands_can_be_made_to_suit_another_checkout():
    root = Path.cwd()
    write_row(ONE, "menu", status="fail", golden=f"{root}/menu.png",
              commands={"repeat": f"retrace run {root}/cases.yaml --output '{root}/a b' --library /opt{root}/gl.so"})
    output, _ = merge(ONE, "--relative-to", ".", status=1)
    assert f"retrace run cases.yaml --output 'a b' --library /opt{root}/gl.so" in output and " menu.png" in output


@pytest.mark.parametrize("arguments, cause", [
    (["one", "absent"], "absent: cannot read this folder"),
    (["one", "empty"], "empty: holds no result.json"),
    (["one", "--backend", "DirectGLES"], "need --manifest"),
    (["one", "--manifest", "absent.yaml"], "absent.yaml"),
    (["one", "--manifest", "cases.yaml", "--case", "mneu"], "selects no row"),
    (["one", "--relative-to", "absent"], "absent: cannot make paths relative"),
    (["one", "-o", "empty"], "empty: cannot write"),
    ([], "OUTPUT")])
def test_unusable_arguments_write_nothing(arguments, cause):
    Path("empty").mkdir()
    assert cause in retrace("report", *arguments, status=2).stderr
    assert not list(Path().rglob("*.html"))
