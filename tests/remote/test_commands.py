"""Every command and lane, with the driver behind a real sshd and blind to the suite's files."""
import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from support.comparison import gpu, only_result
from support.fault_layer import FAULT_LAYER, STRIPES, replay, stripes_of, with_fault, write_stripes
from support.frame_server import FrameServer
from support.programs import BUILD, SOURCE, retrace, run
from support.project import GLES, GREEN, VULKAN, Project, pixels, run_printed, square_picture, square_trace
from support.system import skip_without_driver_thread

pytestmark = pytest.mark.usefixtures("stripes")


def test_the_board_cannot_see_the_suite(board):
    board.prepare(f"ls {Path.cwd()}/stripes.trace {FAULT_LAYER} {SOURCE}/README.md || exit 7")
    done = run(*shlex.split(board.remote), status=7)
    assert done.stdout == "" and done.stderr.count("No such file") == 3


@pytest.mark.parametrize("lane", ["monolith", "verify", "inproc", "spawn"])
@pytest.mark.parametrize("backend", [GLES, VULKAN])
def test_each_lane_proves_itself_over_one_connection(board, backend, lane):
    skip_without_driver_thread(backend, lane)
    account = replay("stripes.trace", "--remote", board.remote, "--backend", backend, "--lane", lane)
    renderer = account["driver"]["renderer"].lower()
    assert stripes_of() == STRIPES
    assert ("zink" in renderer, "virgl" in renderer) == (backend == VULKAN, lane == "spawn")
    assert len(board.workers()) == 1 and not list(board.tmp.iterdir())


@pytest.mark.parametrize("options, reason", [
    (["--lane", "inproc", *with_fault("unset:mesa_glthread")], "no thread whose name ends in ':gl0'"),
    (["--lane", "spawn", *with_fault("unset:GALLIUM_DRIVER")], "lacks 'virgl'"),
    (["--backend", VULKAN, "--lane", "verify", *with_fault("unset:VK_INSTANCE_LAYERS")], "did not announce itself"),
    (["--mobilegl-library", FAULT_LAYER, "--lane", "inproc", "--env", "RETRACE_FAULT=fatal:mobilegl.server.log"],
     "Fatal{"),
])
def test_a_proof_that_fails_there_fails_here(board, options, reason):
    account = replay("stripes.trace", "--remote", board.remote, *options, status=1)
    assert account["status"] == "error" and reason in account["message"]


def test_a_librarys_server_travels_with_it(board):
    shutil.copy(FAULT_LAYER, "libMobileGL.so")
    Path("libMobileGLServer.so").write_text("a server")
    replay("stripes.trace", "--remote", board.remote, "--mobilegl-library", "libMobileGL.so", "--lane", "spawn")
    assert board.files() == ["libMobileGL.so", "libMobileGLServer.so", "stripes.trace"]


def test_the_boards_gpu_counts_and_not_ours(board):
    board.prepare("mkdir -p dev/dri; touch dev/dri/renderD128 dev/null; mount --bind /dev/null dev/null\n"
                  "mount --rbind dev /dev")
    assert "the remote has a GPU" in replay("stripes.trace", "--remote", board.remote, status=1)["message"]


def test_a_run_updates_and_checks_goldens_and_names_its_device(board):
    project = Project(".", backends=(GLES,))
    project.add("square", square_trace(GREEN), picture=None, fast_forward=True)
    project.run("--remote", board.remote, "--update-goldens")
    assert pixels(project.golden("square")) == pixels(square_picture(GREEN))
    project.run("--remote", board.remote)
    result = project.result("square")
    assert result["remote"] == board.remote and list(board.cache.glob("plans/*.plan"))
    assert not list(Path(os.environ["RETRACE_CACHE_DIR"]).glob("plans/*"))
    before = len(board.workers())
    run_printed(result["commands"]["repeat"])
    assert len(board.workers()) == before + 1


def test_a_backend_names_its_remote(board):
    project = Project("a folder", backends=(GLES, "board"))
    project.settings["backends"] = {"board": {"extends": GLES, "remote": "sh {manifest}/connect"}}
    (project.folder / "connect").write_text(f"exec {board.remote}")
    project.add("square")
    project.run()
    assert project.result("square")["remote"] == "" and len(board.workers()) == 1
    assert project.result("square", "board")["remote"] == f"sh '{project.folder.resolve()}/connect'"


def test_doctor_looks_at_each_remote(board):
    board.prepare("export VK_DRIVER_FILES=/none VK_ICD_FILENAMES=/none")
    options = ["--remote", board.remote, "--backend", GLES, "--lane", "monolith"]
    findings = json.loads(retrace("doctor", "--json", *options, "--remote", "false", status=1).stdout)
    assert {one["remote"]: one["ok"] for one in findings["drivers"]} == {board.remote: True, "false": False}
    assert [(one["remote"], one["ok"]) for one in findings["devices"]] == [(board.remote, False)]
    assert f"Backends and lanes on `{board.remote}`" in retrace("doctor", *options).stdout


def test_profile(board):
    write_stripes(frames=4)
    profile = json.loads(retrace("profile", "stripes.trace", "--remote", board.remote, "--json").stdout)
    assert len(profile["backends"][0]["frames_ms"]) == 4 and board.files() == ["stripes.trace"]


def test_trim(board):
    write_stripes(frames=5)
    retrace("trim", "stripes.trace", "-o", "short.trace", "--remote", board.remote)
    assert "stripes.trace" in board.files() and len(board.files()) > 1
    assert replay("short.trace")["calls_run"] < replay("stripes.trace", output="whole.png")["calls_run"]
    assert stripes_of() == STRIPES


def test_frames(board):
    write_stripes(frames=3)
    retrace("frames", "stripes.trace", "--remote", board.remote)
    assert len(list(Path().glob("*.png"))) == 1 and board.files() == ["stripes.trace"]


def test_compare_holds_this_machine_against_a_remote(board):
    Project(".").add("square", square_trace(frames=3))
    options = ["compare", "cases.yaml", "--library", FAULT_LAYER, "--base-env", f"RETRACE_FAULT={gpu(1000)}",
               "--new-remote", board.remote]
    for faults, status, verdict in (gpu(1000), 0, "alike"), (gpu(1100), 1, "slower"):
        board.prepare(f"export RETRACE_FAULT='{faults}'")
        retrace(*options, status=status)
        assert (only_result()["ssim"], only_result()["base"]["speed"]["verdict"]) == (1, verdict)
    board.prepare("export RETRACE_FAULT=tint_from:1")
    text = retrace(*options, "--no-speed", status=1).stdout
    assert "square" in text and "retrace bisect" in text


def test_bisect_holds_this_machine_against_a_remote(board, stripes):
    board.prepare("export RETRACE_FAULT=drop:2")
    done = retrace("bisect", "stripes.trace", "--library", FAULT_LAYER, "--bad-remote", board.remote, "--json",
                   status=1)
    assert json.loads(done.stdout)["call"] == stripes[1]


def test_serve_runs_all_of_its_workers_over_one_connection(board):
    write_stripes(frames=3)
    with FrameServer("stripes.trace", "--remote", board.remote, "--lane", "spawn") as server:
        assert server.checked_frame()["full_replay_check"] == "equal"
        assert [server.image(3).getpixel((x, 8)) for x in (8, 24, 40)] == STRIPES
        assert "FRAGMENT" in json.dumps(server.get("renders/3/ir"))
    assert len(board.workers()) == 1


@pytest.mark.parametrize("words", [["stripes.trace", "--replayer", "apitrace"], [SOURCE / "fixtures/crystal-isle.gfxr"],
                                   [SOURCE / "fixtures/isle-targets.rdc"]])
def test_outside_tools_say_that_they_are_local_only(board, words):
    assert "local only" in replay(*words, "--remote", board.remote, status=1)["message"] and not board.workers()


@pytest.mark.parametrize("inherits", [False, True])
def test_only_the_drivers_own_variables_cross(board, inherits):
    remote = f"env GIVEN=1 {BUILD}/bin/retrace-worker" if inherits else board.remote
    for name, is_set in ("OURS", False), ("CASES", True), ("GIVEN", inherits):
        account = replay("stripes.trace", "--remote", remote, *with_fault(f"show:{name}"), "--env", "CASES=1",
                         "--log", f"{name}.txt", env={"OURS": "secret", "GIVEN": "1", "GALLIUM_DRIVER": "softpipe"})
        assert (f"{name} is not set" not in Path(f"{name}.txt").read_text()) == is_set
        assert "llvmpipe" in account["driver"]["renderer"]
        assert "GALLIUM_DRIVER=softpipe does not reach a remote" in account["messages"][-1]["text"]


def test_the_boards_own_choice_of_driver_is_obeyed_or_refused(board):
    board.prepare("export GALLIUM_DRIVER=softpipe")
    assert replay("stripes.trace", "--remote", board.remote)["driver"]["renderer"] == "softpipe"
    message = replay("stripes.trace", "--remote", board.remote, "--backend", VULKAN, status=1)["message"]
    assert "the remote's environment has GALLIUM_DRIVER=softpipe" in message


@pytest.mark.parametrize("remote, cause", [("ssh board a | b", "needs a shell"), ("ssh 'board", "not closed"),
                                           ("ssh $NO_BOARD", "not set"), ("$(touch made)", "needs a shell"),
                                           (" ", "is empty"), ("$EMPTY", "names no program")])
def test_a_command_that_is_none(remote, cause):
    done = retrace("replay", "stripes.trace", "-o", "out.png", "--remote", remote, status=2, env={"EMPTY": ""})
    assert cause in done.stderr and not Path("made").exists()
