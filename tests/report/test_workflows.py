"""Plays the steps of the GitHub workflow and of the GitLab example on a small manifest, each job in its own folder."""
import fnmatch
import json
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from support.programs import BUILD, SOURCE, run
from support.project import BLUE, GLES, VULKAN, Project

WORKFLOW = SOURCE / ".github/workflows/retrace.yml"
GITLAB_EXAMPLE = SOURCE / "examples/gitlab-ci.yml"


@pytest.fixture
def project():
    """A repository whose scripts/build stands for the real one by linking the programs under test."""
    build = Path("repository/scripts/build")
    build.parent.mkdir(parents=True)
    build.write_text('#!/bin/sh\nmkdir -p build/bin\nln -s "$BUILT"/bin/retrace build/bin/\n')
    build.chmod(0o755)
    made = Project("repository/fixtures", software_drivers=True)
    made.add("menu", verify=True, split=True, ci_backends=[VULKAN])  # Zink has a driver thread on every Mesa.
    made.add("world", ci_backends=[GLES, VULKAN])
    made.add("at-home", ci=False)
    return made


def bash(script, folder, env):
    return run("bash", "-e", "-o", "pipefail", "-c", script, cwd=folder, env={**env, "BUILT": BUILD.resolve()},
               status=None)


def copy(source, target):
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    elif source.exists():
        target.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)


def statuses(junit):
    return {case.get("name").removeprefix("retrace."): case.find(".//property[@name='status']").get("value")
            for case in ElementTree.parse(junit).iter("testcase")}


class GitHubJob:
    """One job, with the few actions and expressions that the workflow uses. Any other is an error."""

    workflow = yaml.safe_load(WORKFLOW.read_text())

    def __init__(self, name, folder, matrix=None, run_id=1):
        self.folder = Path(folder).resolve()
        self.folder.mkdir()
        self.summary = self.folder / "summary.md"
        self.values = {"toJSON(matrix)": json.dumps(matrix, indent=2), "github.run_id": run_id, "github.run_attempt": 1,
                       "hashFiles(env.MANIFEST, 'fixtures/**')": "hash",
                       **{f"matrix.{key}": value for key, value in (matrix or {}).items()}}
        self.passed, self.output, self.restored = True, "", []
        for step in self.workflow["jobs"][name]["steps"]:
            if step.get("name") != "Install packages" and (self.passed or "!cancelled()" in step.get("if", "")):
                self.play(step)

    def expand(self, settings):
        return {key: re.sub(r"\$\{\{ (.*?) \}\}", lambda found: str(self.values[found[1]]), str(value))
                for key, value in settings.items()}

    def play(self, step):
        if "uses" in step:
            action = re.fullmatch(r"actions/(.*)@v\d+", step["uses"])[1]
            outputs = getattr(self, re.sub(r"\W", "_", action))(**self.expand(step.get("with", {})))
        else:
            outputs = self.shell(step)
        self.values.update({f"steps.{step.get('id')}.outputs.{key}": value for key, value in (outputs or {}).items()})

    def shell(self, step):
        assert "${{" not in step["run"], "a value would become shell code"
        outputs = self.folder / "outputs"
        outputs.write_text("")
        done = bash(step["run"], self.folder, {
            **self.expand({**self.workflow["env"], **step.get("env", {})}), "GITHUB_OUTPUT": outputs,
            "GITHUB_STEP_SUMMARY": self.summary, "GITHUB_REF_NAME": "main", "GITHUB_SHA": "0123456789abcdef"})
        self.passed, self.output = done.returncode == 0, self.output + done.output
        return dict(line.split("=", 1) for line in outputs.read_text().splitlines())

    def checkout(self):
        copy(Path("repository"), self.folder)

    def upload_artifact(self, name, path, **_):
        copy(self.folder / path, Path("artifacts", name))

    def download_artifact(self, name=None, pattern=None, path=".", **options):
        assert name or options["merge-multiple"] == "True"
        for artifact in fnmatch.filter(os.listdir("artifacts"), name or pattern):
            copy(Path("artifacts", artifact), self.folder / path)

    def cache_restore(self, path, key, **options):
        for cache in Path("caches").glob(options["restore-keys"] + "*"):
            copy(cache, self.folder / path)
            self.restored.append(path)
        return {"cache-primary-key": key}

    def cache_save(self, path, key):
        copy(self.folder / path, Path("caches", key))


def plan():
    if not shutil.which("jq"):
        pytest.skip("needs jq")
    job = GitHubJob("plan", "plan")
    assert job.passed, job.output
    return json.loads(job.values["steps.plan.outputs.matrix"])["include"]


def test_actionlint_accepts_the_workflow():
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint on PATH")
    assert run("actionlint", WORKFLOW).output == ""


def test_both_name_files_that_exist():
    for text in (WORKFLOW.read_text(), GITLAB_EXAMPLE.read_text()):
        named = re.findall(r"\b(?:scripts|fixtures|docs)/[\w-]+(?:\.\w+)?", text)
        assert "scripts/build" in named
        assert [name for name in named if not (SOURCE / name).is_file()] == []


@pytest.mark.parametrize("status", [0, 8])
def test_github_runs_our_own_tests_on_both_debians(project, status):
    job = GitHubJob.workflow["jobs"]["test"]
    assert job["container"]["image"] == "${{ matrix.system }}"
    assert job["strategy"]["matrix"] == {"system": ["debian:12", "debian:13"]}
    script = Path("repository/scripts/test")
    script.write_text(f"#!/bin/sh\necho tested\nexit {status}\n")
    script.chmod(0o755)
    played = GitHubJob("test", "test")
    assert (played.passed, played.output) == (status == 0, "tested\n")


def test_github_merges_every_ci_row_and_fails_without_one_shard(project):
    matrix = plan()
    assert {row["lane"] for row in matrix} == {"monolith", "verify", "inproc", "spawn"}
    for row in matrix:
        job = GitHubJob("shard", row["id"], row)
        assert job.passed, job.output

    merged = GitHubJob("report", "report")
    assert merged.passed, merged.output
    assert statuses("artifacts/retrace-report/junit.xml") == dict.fromkeys([
        "menu.DirectVulkan", "menu.DirectVulkan.verify", "menu.DirectVulkan.inproc", "menu.DirectVulkan.spawn",
        "world.DirectGLES", "world.DirectVulkan"], "pass")
    assert "✅ main 01234567" in merged.summary.read_text()

    shutil.rmtree("artifacts/retrace-shard-DirectGLES.monolith.1")
    merged = GitHubJob("report", "report-again")
    assert not merged.passed
    assert re.search(r"\| error \| world \| DirectGLES \|.*planned but has no result", merged.summary.read_text())
    assert "1 of 6 rows failed" in Path("artifacts/retrace-report/report.html").read_text()


def test_github_keeps_the_results_and_the_caches_of_a_failing_shard(project, monkeypatch):
    for name in ("MESA_SHADER_CACHE_DISABLE", "MESA_GLSL_CACHE_DISABLE"):
        monkeypatch.delenv(name, raising=False)
    project.paint("world.png", BLUE)
    (row,) = [row for row in plan() if (row["backend"], row["lane"]) == (VULKAN, "monolith")]
    assert not GitHubJob("shard", "first", row).passed
    assert list(Path("artifacts").glob("retrace-shard-*/*/world/DirectVulkan/diff.png"))
    assert list(Path("caches").glob("retrace-shaders-*/mesa_shader_cache*/*"))
    assert GitHubJob("shard", "second", row, run_id=2).restored == [".cache/retrace", ".cache/shaders"]


def play_gitlab_job(name, folder, **predefined):
    """Each job gets the artifacts of the stages before it."""
    pipeline = yaml.safe_load(GITLAB_EXAMPLE.read_text())
    job, folder = pipeline[name], Path(folder).resolve()
    copy(Path("repository"), folder)
    for stage in pipeline["stages"][:pipeline["stages"].index(job["stage"])]:
        for artifact in Path("artifacts", stage).iterdir():
            copy(artifact, folder)
    variables = {key: value.replace("$CI_PROJECT_DIR", str(folder))
                 for key, value in {**pipeline["variables"], **job.get("variables", {})}.items()}
    done = bash("\n".join(job["script"]), folder, {**variables, **predefined})
    for path in job["artifacts"]["paths"]:
        copy(folder / path, Path("artifacts", job["stage"], folder.name, path))
    return done


def test_gitlab_merges_every_row_and_fails_without_one_shard(project):
    project.add("menu")
    total = yaml.safe_load(GITLAB_EXAMPLE.read_text())["shard"]["parallel"]
    assert play_gitlab_job("build", "build").returncode == 0
    for index in range(1, total + 1):
        done = play_gitlab_job("shard", f"shard{index}", CI_NODE_INDEX=index, CI_NODE_TOTAL=total)
        assert done.returncode == 0, done.output
    assert "All 4 rows passed" in play_gitlab_job("report", "report").output

    shutil.rmtree("artifacts/test/shard2")
    assert play_gitlab_job("report", "report-again").returncode == 1
    assert sorted(statuses("report-again/report/junit.xml").values()) == ["error", "pass", "pass", "pass"]
