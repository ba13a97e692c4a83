"""`retrace audit`."""
import json
from pathlib import Path

from PIL import Image

from support.fault_layer import FAULT_LAYER
from support.programs import CORPUS, needs_corpus, retrace
from support.project import BLUE, GLES, VULKAN, Project, square_picture
from support.trace_writer import GlScript


def audit(manifest, *arguments, **options):
    return json.loads(retrace("audit", manifest, "--json", *arguments, **options).stdout)


def add_scene(project, name, **keys):
    """Returns the calls of a large draw, a small one in the top left corner, and one that is hidden."""
    gl = GlScript(64, 64)
    for _ in range(2):
        gl.clear()
        hidden = gl.colored_quad((0, 1, 0, 1), -0.25, -0.25, 0.25, 0.25)
        large = gl.colored_quad((1, 0, 0, 1), -0.5, -0.5, 0.5, 0.5)
        small = gl.colored_quad((0, 0, 1, 1), -1, 0.75, -0.75, 1)
        gl.swap()
    picture = square_picture()
    picture.paste(BLUE, (0, 0, 8, 8))
    project.add(name, gl, picture, **keys)
    return large, small, hidden


def test_it_reports_the_faults_that_each_gate_catches_and_misses(tmp_path):
    project = Project(tmp_path)
    add_scene(project, "strict", ci_backends=[GLES, VULKAN])
    _, small, _ = add_scene(project, "lax", ssim_threshold=0.9, local_check=False)
    add_scene(project, "cropped", crop_x=12)
    result = audit(project.manifest)
    assert result["findings"] == [] and result["score"] == 80
    strict, lax, cropped = result["gates"]
    assert [strict[key] for key in ("backend", "draws", "tried", "visible", "caught", "score")] == [
        GLES, 3, 3, 2, 2, 100]
    assert lax["score"] == 50 and [(miss["call"], miss["pixels"]) for miss in lax["missed"]] == [(small, 64)]
    assert (cropped["score"], cropped["out_of_view"]) == (100, [small])

    table = retrace("audit", project.manifest, "--case", "lax", "--min-score", 99, status=1).stdout
    assert ["lax", GLES, str(small), "64"] in [line.split()[:4] for line in table.splitlines()]
    assert "The gates catch 50.0% of the visible faults" in table
    assert "too few visible faults to be trusted: 2," in table and result["too_few_faults"]


def test_a_sample_follows_its_seed(tmp_path):
    project = Project(tmp_path)
    gl = GlScript(64, 64)
    gl.clear()
    for column in range(16):
        gl.colored_quad((1, column % 2, 0, 1), column / 8 - 1, -1, column / 8 - 0.875, 1)
    gl.swap()
    project.add("stripes", gl, picture=None, ssim_threshold=0, local_check=False)
    project.run("--update-goldens")
    first, again, other = (audit(project.manifest, "--samples", 3, "--seed", seed)["gates"][0] for seed in (1, 1, 2))
    assert (first["draws"], first["tried"], len(first["missed"])) == (16, 3, 3)
    assert first == again != other


def test_it_flags_what_makes_a_case_worth_little(tmp_path):
    project = Project(tmp_path)
    project.add("flat", crop_x=20, crop_y=20, crop_width=20, crop_height=20)
    project.add("missing", picture=None)
    project.add("damaged")
    project.golden("damaged").write_text("no PNG")
    project.add("wrong", picture=BLUE)
    project.add("flaky", env={"RETRACE_FAULT": f"tint:1,once:{tmp_path}/tinted"})
    project.add("crash", env={"RETRACE_FAULT": "crash:1"})
    project.paint("old/forgotten.png", BLUE)
    (tmp_path / "forgotten.tar.zst").touch()
    # Neither results nor another manifest's files are unused.
    project.run("--case", "wrong", status=1)
    neighbour = Project(tmp_path)
    neighbour.manifest = tmp_path / "more.yaml"
    neighbour.add("theirs")

    findings = audit(project.manifest, "--library", FAULT_LAYER, "--samples", 0, status=1)["findings"]
    assert [(finding["kind"], Path(finding["file"]).name) for finding in findings] == [
        ("flat_golden", "flat.png"), ("missing_golden", "missing.png"), ("unusable_golden", "damaged.png"),
        ("mismatch", "wrong.png"), ("not_repeatable", "flaky.trace"), ("replay_failed", "crash.trace"),
        ("unused_file", "forgotten.tar.zst"), ("unused_file", "forgotten.png")]
    assert "5 findings" in retrace("audit", project.manifest, "--files-only", status=1).stdout


@needs_corpus
def test_it_flags_the_eleven_flat_goldens_of_the_corpus():
    findings = audit(CORPUS / "cases.yaml", "--files-only", status=1)["findings"]
    flat = {file for file in (CORPUS / "goldens").iterdir() if Image.open(file).convert("RGB").getcolors(1)}
    assert len(flat) == 11
    assert [finding["kind"] for finding in findings] == ["flat_golden"] * 11 + ["unused_file"]
    assert {Path(finding["file"]).resolve() for finding in findings[:11]} == flat
    assert Path(findings[11]["file"]).name == "piglit_multithread-texture.trace"  # The corpus has no case for it.
