"""Several remotes share the rows of a run, under `retrace run` and under CTest."""
import json
from pathlib import Path

import pytest

from support.cmake_project import Build
from support.project import BLUE, GLES, GREEN, RED, Project, square_trace

# Each worker waits until the other board has had one, so the two must be busy at once.
MEET = "until [ -s {other}/workers ]; do sleep 0.05; done"
ALONE = "exec 9>lock; flock -n 9 || touch overlap"


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "source")
    for index, color in enumerate([RED, GREEN, BLUE, RED]):
        project.add(f"case{index}", square_trace(color, frames=index + 1), color)
    return project


@pytest.fixture
def boards(new_board):
    return new_board(), new_board()


def options(*remotes):
    return [word for remote in remotes for word in ("--remote", remote)]


def devices(project):
    assert set(project.statuses().values()) == {"pass"}
    return {name: project.result(name)["remote"] for name in project.cases}


def with_run(project, remotes, *arguments, **how):
    return project.run(*options(*remotes), *arguments, **how)


def with_ctest(project, remotes, **how):
    words = " ".join(f"[[{remote}]]" for remote in remotes)
    build = Build(project, f"retrace_discover_cases(MANIFEST cases.yaml REMOTE {words})")
    return build.ctest("-L", "retrace", "-j8", **how)


both_runners = pytest.mark.parametrize("runner", [with_run, with_ctest])


@both_runners
def test_each_device_is_busy_with_one_row_at_a_time(project, boards, runner):
    for board, other in boards, boards[::-1]:
        board.prepare(f"{ALONE}\n{MEET.format(other=other.folder)}")
    runner(project, [board.remote for board in boards])
    ran_on = list(devices(project).values())
    for board in boards:
        assert ran_on.count(board.remote) == len(board.workers()) > 0 and not (board.folder / "overlap").exists()


@both_runners
def test_a_row_goes_to_the_device_that_has_its_trace(project, boards, runner):
    del project.cases["case1"], project.cases["case2"], project.cases["case3"]
    project.save()
    project.run("--remote", boards[1].remote)
    runner(project, [board.remote for board in boards])
    assert devices(project) == {"case0": boards[1].remote} and not boards[0].workers()


def test_a_free_device_passes_over_the_rows_whose_traces_another_has(project, boards):
    for board, names in zip(boards, ("case[23]", "case[01]")):
        project.run("--remote", board.remote, "--case", names)
    for board, other in boards, boards[::-1]:
        # Neither gets two rows ahead, so neither runs out of its own.
        board.prepare(f"until [ $(wc -l <{other.folder}/workers) -ge $(wc -l <workers) ]; do sleep 0.05; done")
    with_run(project, [board.remote for board in boards])
    assert [board.files() for board in boards] == [["case2.trace", "case3.trace"], ["case0.trace", "case1.trace"]]


@both_runners
def test_the_rows_of_a_device_that_drops_out_go_to_the_others(project, boards, runner):
    failing, sound = boards[0].through("down", "cut", 5), boards[1].remote
    output = runner(project, [failing, sound]).output
    assert set(devices(project).values()) == {sound} and len(boards[0].workers()) == 1
    [cause] = [cause for name in project.cases for cause in project.result(name)["lost_remotes"]]
    assert failing in cause and "was lost" in cause
    assert runner is with_ctest or f"Rows went to other devices from {cause}" in output


def test_a_device_gets_a_new_chance_in_the_next_run(project, boards):
    boards[0].prepare("exit 1")
    with_run(project, [board.remote for board in boards])
    boards[0].prepare("")
    with_run(project, [board.remote for board in boards])
    assert boards[0].remote in devices(project).values()


def test_rows_without_a_device_are_errors(project):
    with_run(project, ["false 1", "false 2"], status=1)
    assert set(project.statuses().values()) == {"error"}
    result = project.result("case3")
    assert len(result["lost_remotes"]) == 1 and "no retrace-worker answered" in result["message"]


def test_a_failing_row_stays_on_its_device_and_its_commands_name_that(project, boards):
    project.paint("case0.png", BLUE)
    with_run(project, [board.remote for board in boards], "--case", "case0", "--retries", 1, status=1)
    result = project.result("case0")
    assert result["status"] == "fail" and [len(board.workers()) for board in boards] == [2, 0]
    for purpose in "repeat", "serve", "bisect":
        assert boards[0].remote in result["commands"][purpose] and boards[1].remote not in result["commands"][purpose]


def test_ctest_gets_the_devices_beside_the_projects_own_resources(project, boards):
    Path("own.json").write_text(json.dumps({"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "0"}]}]}))
    project.settings["backends"] = {GLES: {"remote": [board.remote for board in boards]}}
    project.save()
    (project.folder / "tests").mkdir()
    (project.folder / "tests/CMakeLists.txt").write_text("retrace_discover_cases(MANIFEST ../cases.yaml)")
    build = Build(project, """
        add_test(NAME own COMMAND sh -c [[echo "given $CTEST_RESOURCE_GROUP_0_GPUS"]])
        set_tests_properties(own PROPERTIES RESOURCE_GROUPS gpus:1)
        add_subdirectory(tests)""", f"-DCTEST_RESOURCE_SPEC_FILE={Path.cwd()}/own.json")
    output = build.ctest("-V", "-R", "own|case0").output
    assert "given id:0" in output and "100% tests passed, 0 tests failed out of 2" in output
    [group] = build.tests()["retrace.case0.DirectGLES"]["RESOURCE_GROUPS"]
    assert group["requirements"][0]["slots"] == 1


def test_an_empty_remote_stops_the_configure(project):
    build = Build(project, 'retrace_discover_cases(MANIFEST cases.yaml REMOTE "${BOARD}")', status=1)
    assert "the value of REMOTE is empty" in build.configured.output
