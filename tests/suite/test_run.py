"""`retrace run`: what makes a row pass, and every way in which it must go red."""
import shutil

import pytest
from PIL import Image

from support.programs import CORPUS, needs_corpus, retrace
from support.project import BLUE, GLES, GREEN, RED, VULKAN, Project, pixels, run_printed, square_picture, square_trace

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 1234\n"


def files_in(folder):
    return sorted(file.name for file in folder.iterdir())


def test_a_passing_row_on_each_backend(tmp_path):
    project = Project(tmp_path, backends=(GLES, VULKAN))
    project.add("square")
    project.run("-j", 2)
    for backend in GLES, VULKAN:
        result = project.result("square", backend)
        assert [result[key] for key in ("format_version", "case", "backend", "lane", "status")] == [
            1, "square", backend, "monolith", "pass"]
        assert result["ssim"] == pytest.approx(1) and result["seconds"] > 0
        assert ("zink" in result["renderer"]) == (backend == VULKAN)
        assert result["call"] == square_trace().last_call and not result["fast_forwarded"]
        folder = project.row_folder("square", backend)
        assert files_in(folder) == ["actual.png", "golden.png", "log.txt", "result.json"]
        assert pixels(folder / "actual.png") == pixels(square_picture())


def test_only_an_equal_golden_of_our_own_making_is_copied_as_the_picture(tmp_path):
    project = Project(tmp_path)
    project.add("square")
    golden, actual = project.golden("square"), project.row_folder("square") / "actual.png"
    square_picture().quantize().save(golden)
    project.run()
    assert Image.open(actual).mode == "RGB"
    golden.unlink()
    project.run("--update-goldens")
    project.run()
    assert actual.read_bytes() == golden.read_bytes()


def test_each_fault_is_its_rows_alone_and_names_its_cause(tmp_path):
    project = Project(tmp_path)
    long_trace = square_trace(frames=20)
    project.add("wrong-golden", picture=BLUE)
    project.add("no-golden", picture=None)
    project.add("no-alternate", alternate_golden="absent.png")
    project.add("crop", crop_x=60, crop_width=30)
    project.add("size", picture=square_picture(size=32))
    project.add("past-the-end", target_call=99999)
    project.add("cut", target_call=long_trace.last_call)
    whole = long_trace.save(tmp_path / "cut.trace", chunk_size=256).read_bytes()
    (tmp_path / "cut.trace").write_bytes(whole[:len(whole) * 2 // 3])
    project.add("no-archive", trace_archive="absent.tgz")
    project.add("no-member", trace_archive="packed.tar.gz", trace_file="other.trace")
    shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "crop.trace")
    project.add("lfs-trace")
    (tmp_path / "lfs-trace.trace").write_text(LFS_POINTER)
    project.add("lfs-golden")
    project.golden("lfs-golden").write_text(LFS_POINTER)
    project.add("sound", trace_archive="packed.tar.gz", trace_file="crop.trace")

    output = project.run("-j", 2, status=1).output
    for name, status, cause in [
        ("wrong-golden", "fail", "does not match the golden wrong-golden.png"),
        ("no-golden", "error", "no-golden.png is missing"),
        ("no-alternate", "error", "absent.png is missing"),
        ("crop", "error", "crop"),
        ("size", "error", "the picture is 64x64 and the golden"),
        ("past-the-end", "error", "99999"),
        ("cut", "error", "cut"),
        ("no-archive", "error", "absent.tgz"),
        ("no-member", "error", "other.trace"),
        ("lfs-trace", "error", "Git LFS pointer"),
        ("lfs-golden", "error", "Git LFS pointer"),
    ]:
        result = project.result(name)
        message = result["message"].replace(f"{tmp_path}/{name}.trace", "")
        assert result["status"] == status and cause in message, result
        assert (result["ssim"] is None) == (status == "error"), name
        assert result["message"].splitlines()[0] in output
        assert (project.row_folder(name) / "log.txt").exists()
    assert project.result("sound")["status"] == "pass"


@pytest.mark.parametrize("arguments, keys, cause", [
    ([], {"ssim_treshold": 0.5}, "ssim_threshold"),
    (["--case", "nothing*"], {}, "nothing*"),
    (["--shard", "1/2"], {}, "shards"),
    (["--full-replay", "--fast-forward"], {}, "exclude each other"),
    (["--update-goldens=some"], {}, "changed, missing, all"),
    (["-j", "0"], {}, "-j"),
])
def test_what_cannot_be_used_stops_the_run_before_it_starts(tmp_path, arguments, keys, cause):
    project = Project(tmp_path)
    project.add("square", **keys)
    assert cause in project.run(*arguments, status=2).output
    assert not project.output.exists()


@pytest.mark.parametrize("name", ["RETRACE_UPDATE_GOLDENS", "RETRACE_FAST_FORWARD", "RETRACE_RETRIES"])
def test_a_mistyped_variable_is_refused(tmp_path, name):
    project = Project(tmp_path)
    project.add("square")
    assert name in project.run(env={name: "sure"}, status=2).output


def test_a_failure_says_all_that_is_needed_to_follow_it_up(tmp_path):
    project = Project(tmp_path / "it's a $folder")
    project.add("odd [1]*", trace_file="../square.trace", picture=BLUE, ssim_threshold=0.95)
    project.add("odd 1x", trace_file="../square.trace")
    square_trace().save(tmp_path / "square.trace")
    output = project.run(status=1).output
    result, folder = project.result("odd [1]*"), project.row_folder("odd [1]*")
    for fact in (f"{result['ssim']:.6f}"[:6], "threshold 0.95", project.golden("odd [1]*"), result["renderer"],
                 folder / "actual.png", folder / "diff.png", result["commands"]["repeat"]):
        assert str(fact) in output

    shutil.rmtree(project.output)
    run_printed(result["commands"]["repeat"], status=1, cwd="/")
    assert project.statuses() == {"odd [1]*/DirectGLES": "fail"}


def test_the_alternate_golden_may_match_and_the_closer_one_is_reported(tmp_path):
    project = Project(tmp_path)
    project.add("alternate", picture=BLUE, alternate_golden="red.png")
    project.add("neither", picture=BLUE, alternate_golden="dark-red.png")
    project.paint("red.png", RED)
    project.paint("dark-red.png", (150, 0, 0))
    project.run(status=1)
    assert project.statuses() == {"alternate/DirectGLES": "pass", "neither/DirectGLES": "fail"}
    assert project.result("alternate")["golden"] == str(tmp_path / "red.png")
    assert project.result("neither")["golden"] == str(tmp_path / "dark-red.png")


def test_another_backends_golden_does_not_count(tmp_path):
    project = Project(tmp_path, backends=(GLES, VULKAN))
    overridden = {"backend_overrides": {VULKAN: {"golden": "vulkan.png"}}}
    project.add("square", alternate_golden="square.png", **overridden)
    project.paint("vulkan.png", BLUE)
    project.run(status=1)
    assert project.statuses() == {"square/DirectGLES": "pass", "square/DirectVulkan": "fail"}
    result = project.result("square", VULKAN)
    assert "matches only another backend's picture: square.png, the golden of DirectGLES" in result["message"]
    assert "--good DirectGLES --bad DirectVulkan" in result["commands"]["bisect"]
    assert "serve" in result["commands"]["serve"]


def test_the_gate_is_the_cases_own(tmp_path):
    project = Project(tmp_path)
    blotted = square_picture()
    blotted.paste(GREEN, (0, 0, 6, 6))
    project.add("patch", picture=blotted, ssim_threshold=0.5)
    project.add("cropped", picture=blotted, crop_x=12)
    project.add("ignored", picture=blotted, ignore=[[0, 0, 6, 6]])
    project.add("unchecked", picture=blotted, ssim_threshold=0.5, local_check=False)
    project.run(status=1)
    assert [name for name, status in project.statuses().items() if status != "pass"] == ["patch/DirectGLES"]
    assert "the local check found a patch" in project.result("patch")["message"]
    assert project.result("patch")["regions"][0]["x"] == 0


def test_nothing_of_an_earlier_run_survives(tmp_path):
    project = Project(tmp_path)
    project.add("square", picture=BLUE)
    folder = project.row_folder("square")
    project.run("--retries", 1, status=1)
    assert {"diff.png", "attempt-1"} <= set(files_in(folder))

    (tmp_path / "square.trace").unlink()
    project.run(status=1)
    assert files_in(folder) == ["log.txt", "result.json"]
    assert "full replay" not in (folder / "log.txt").read_text()


def test_an_output_folder_never_swallows_a_golden(tmp_path):
    project = Project(tmp_path)
    project.add("square", golden="results/square/DirectGLES/golden.png")
    assert "choose another --output" in project.run(status=1).output
    assert pixels(project.golden("square")) == pixels(square_picture())


@needs_corpus
def test_three_real_programs_against_the_pictures_that_gl4es_published(tmp_path):
    retrace("run", CORPUS / "gl4es" / "trace_cases.json", "--lane", "monolith", "--fast-forward", "-j", 2)
    assert len(list(tmp_path.glob("retrace-results/*/*/result.json"))) == 6
