"""`retrace cases` against MobileGL's trace_cases.py, and on manifests that the script cannot read."""
import contextlib
import copy
import io
import json
import random
import sys
from pathlib import Path
from unittest import mock

import pytest
import yaml

from support.programs import CORPUS, needs_corpus, retrace

MATRICES = ["github-test", "github-test-transport", "github-verify", "github-split", "github-apk",
            "github-apk-transport"]
FORMATS = ["names", "github-apk", "fixture-files", "fixture-manifest", "cmake"]
FORMATS += [f"{stem}-{kind}" for kind in ("matrix", "shard-matrix") for stem in MATRICES]
SELF_TESTS = ["--self-test-transport-matrices", "--self-test-split-matrix", "--self-test-shard-matrices"]
MANIFEST = Path("trace_cases.json")
HINTS = Path("trace_duration_hints.json")


def case(name, **keys):
    return {"name": name, "trace_archive": f"{name}.tgz", "golden": f"{name}.png", "target_call": 7, **keys}


def manifest(*cases, **defaults):
    return {"defaults": {"trace_file": "t.trace", "width": 8, "height": 8, **defaults}, "cases": list(cases)}


@pytest.fixture(scope="module")
def script():
    return compile((CORPUS / "mobilegl" / "trace_cases.py").read_text(), "trace_cases.py", "exec")


def script_says(script, arguments):
    """The script's status and output, as if it lay beside the manifest in the working folder."""
    output = io.StringIO()
    with mock.patch.object(sys, "argv", ["trace_cases.py", *arguments]), contextlib.redirect_stdout(output), \
            contextlib.redirect_stderr(io.StringIO()):
        try:
            exec(script, {"__name__": "__main__", "__file__": "trace_cases.py"})
        except SystemExit as end:
            return end.code, output.getvalue()
        except Exception:
            return 1, ""


def assert_same(script, *arguments, file=MANIFEST):
    status, expected = script_says(script, arguments)
    done = retrace("cases", file, *arguments, status=status)
    if "cmake" in arguments:
        assert [line.lstrip() for line in done.stdout.split("\n")] == [line.lstrip() for line in expected.split("\n")]
    else:
        assert done.stdout == expected, arguments
    assert (status == 0) == (done.stderr == "")
    return status


@pytest.fixture
def mobilegl():
    for file in (MANIFEST, HINTS):
        file.write_bytes((CORPUS / "mobilegl" / file).read_bytes())
    return json.loads(MANIFEST.read_text())


@needs_corpus
@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_the_scripts(script, mobilegl, name):
    Path("same.yaml").write_text(yaml.safe_dump(mobilegl, sort_keys=False))
    assert assert_same(script, "--format", name, "--case", "minecraft-1.21.4-main-menu") == 0
    assert assert_same(script, "--ci", "--format", name, "--case", "OpenRA", "--fixture-root", "a b/\\",
                       file="same.yaml") == 0


@needs_corpus
@pytest.mark.parametrize("status, line", [
    (0, ""),
    (0, "--format github-split-matrix --transports spawn --keep-inproc OpenRA,,minecraft-1.21.4-startup"),
    (0, "--format github-split-shard-matrix --transports spawn,inproc, --shards 100"),
    (0, "--format=github-test-shard-matrix --shards=1 --shard-seconds 0"),
    (0, "--format github-verify-shard-matrix --duration-hints missing.json"),
    (0, "--format github-apk-shard-matrix --shard-seconds 60 --shards -1"),
    (0, "--format github-apk-transport-shard-matrix --shard-seconds 1000000000"),
    (0, "--format fixture-files --ci --case minecraft-1.21.4-rd12-odinlite-in-world"),
    (0, "--format fixture-manifest --fixture-root /"),
    (0, "--fixture-root= --format fixture-manifest"),
    (0, "--keep-inproc= --format github-split-matrix"),
    (0, "--format github-split-matrix --keep-inproc="),
    (0, "--format names --case nothing --transports unix"),
    (1, "--format github-split-matrix --transports unix"),
    (1, "--format github-split-matrix --transports ,"),
    (1, "--format github-split-matrix --keep-inproc minecraft-1.21.4-rd12-odinlite-in-world"),
    (1, "--format github-test-shard-matrix --shards 0"),
    (1, "--format github-test-shard-matrix --shards -2"),
    (1, "--format github-apk-shard-matrix --shard-seconds 0"),
    (2, "--format github-test-shard-matrix --shards many"),
    (2, "--format fixture-files"),
    (2, "--format fixture-files --case openra"),
    (2, "--format yaml"),
    (2, "--bogus"),
])
def test_options_and_statuses_are_the_scripts(script, mobilegl, status, line):
    assert assert_same(script, *line.split()) == status


@needs_corpus
def test_empty_arguments_as_a_workflow_passes_them(script, mobilegl):
    assert assert_same(script, "--keep-inproc", "", "--format", "github-split-matrix") == 0
    assert assert_same(script, "--transports", "", "--format", "github-split-matrix") == 1
    assert assert_same(script, "--duration-hints", "", "--format", "github-test-shard-matrix") == 0


def overrides(**entry):
    return {"backend_overrides": {"DirectVulkan": entry}}


@needs_corpus
@pytest.mark.parametrize("keys, cause", [
    ({"verfy": True}, "nearest known key is 'verify'"),
    ({"name": ""}, "name must be"),
    ({"name": "b"}, "duplicate trace case: b"),
    ({"verify": "true"}, "verify must be true or false"),
    ({"verify": None}, "verify must be true or false"),
    ({"split": 1}, "split must be true or false"),
    ({"verify": True, "ci": False}, "verify matrix would drop it"),
    ({"split": True, "ci": False}, "split matrix would drop it"),
    ({"ci_backends": []}, "one backend or more"),
    ({"ci_backends": "DirectGLES"}, "one backend or more"),
    ({"ci_backends": ["Metal"]}, "unknown backend 'Metal'"),
    ({"ci_backends": ["DirectGLES", "DirectGLES"]}, "duplicates"),
    ({"backend_overrides": {}}, "one backend or more"),
    ({"backend_overrides": {"Metal": {"golden": "x"}}}, "unknown backend 'Metal'"),
    ({"ci_backends": ["DirectGLES"], **overrides(golden="x")}, "does not run it"),
    (overrides(), "one key or more"),
    (overrides(target_call=3), "may only restate"),
    (overrides(golden=""), "golden must be"),
    (overrides(golden=5), "golden must be"),
    (overrides(golden="x", alternate_golden=""), "alternate_golden must be"),
    (overrides(alternate_golden="x"), "without golden"),
    (overrides(ssim_threshold=True), "must be a number"),
    (overrides(ssim_threshold="0.9"), "must be a number"),
    ({"labels": ["slow"]}, "add `version: 1`"),
])
def test_it_refuses_what_the_script_refuses(script, keys, cause):
    MANIFEST.write_text(json.dumps(manifest({**case("a"), **keys}, case("b")), indent=1))
    assert assert_same(script, "--format", "github-test-matrix") == 1
    assert cause in retrace("cases", MANIFEST, status=1).stderr


@needs_corpus
@pytest.mark.parametrize("content", [
    {},
    {"cases": None},
    manifest(case("a", ci=False)),
    manifest(case("a", **overrides(golden="v.png", alternate_golden="w.png", ssim_threshold=1)), case("b")),
    manifest(case("a", ci_backends=None, backend_overrides=None, alternate_golden=None),
             case("b", alternate_golden="", target_call="0000008203", ssim_threshold=1.0, width=854.0),
             split=False, ci_backends=["DirectVulkan", "DirectGLES"], alternate_golden="alt.png"),
    manifest(case('caf\u00e9 "\U0001F600" a\\b', ssim_threshold=1e-05, coherent_as_flush=False,
                  derived_from={"of": ["x\n\x7f", 1e22, -0.0, None, True]}), case("a")),
], ids=["empty", "null", "no CI case", "overrides", "odd values", "odd text"])
def test_unusual_manifests(script, content):
    MANIFEST.write_text(json.dumps(content))
    for name in FORMATS:
        assert_same(script, "--ci", "--case", "a", "--format", name)


@needs_corpus
@pytest.mark.parametrize("hint", [0, -1, "3", True, None])
def test_a_bad_hint_is_refused_on_its_own_platform(script, hint):
    MANIFEST.write_text(json.dumps(manifest(case("a"))))
    HINTS.write_text(json.dumps({"linux": {"seconds": {"other": {"DirectGLES": {"spawn": hint}}}}}))
    assert assert_same(script, "--format", "github-test-shard-matrix") == 1
    assert assert_same(script, "--format", "github-apk-shard-matrix") == 0


@needs_corpus
@pytest.mark.parametrize("seed", range(12))
def test_mutated_manifests_and_hints(script, mobilegl, seed):
    dice = random.Random(seed)
    cases = copy.deepcopy(dice.sample(mobilegl["cases"], dice.randint(1, 40)))
    for one in cases:
        one.update(dice.choice([{}, {}, {"split": False}, {"ci": False, "verify": False, "split": False},
                                {"ci_backends": ["DirectVulkan"]}, {"ci_backends": ["DirectVulkan", "DirectGLES"]},
                                {"ssim_threshold": dice.random()}, {"ci": True, "verify": True}]))
    MANIFEST.write_text(json.dumps({**mobilegl, "cases": cases}))

    def some(names, value):
        return {name: value() for name in names if dice.random() < 0.7}

    def lanes():
        return some(["monolith", "verify", "inproc", "spawn"],
                    lambda: dice.choice([45, 0.5, 2.5, dice.randint(1, 900), dice.uniform(0.1, 200)]))

    HINTS.write_text(json.dumps(some(["linux", "android"], lambda: {"seconds": some(
        [one["name"] for one in mobilegl["cases"]], lambda: some(["DirectGLES", "DirectVulkan"], lanes))})))
    for stem in MATRICES:
        assert assert_same(script, "--format", f"{stem}-shard-matrix", "--shards", str(dice.randint(1, 9)),
                           "--shard-seconds", str(dice.randint(1, 2000)), *dice.choice([[], ["--ci"]])) == 0


@needs_corpus
def test_ten_thousand_cases(script):
    MANIFEST.write_text(json.dumps(manifest(*(case(f"case-{number}") for number in range(10_000)))))
    assert assert_same(script, "--format", "github-test-shard-matrix", "--shards", "50") == 0


@pytest.mark.parametrize("content", [
    manifest(case("a", verify=True), case("b", ci_backends=["DirectGLES"], **{"split": False}), case("c", ci=False)),
    manifest(case("only", split=False, **overrides(golden="v.png"))),
])
@pytest.mark.parametrize("option", SELF_TESTS)
def test_self_tests_pass_on_any_manifest(content, option):
    MANIFEST.write_text(json.dumps(content))
    lines = retrace("cases", MANIFEST, option).stdout.splitlines()
    assert lines and all(line.endswith(": OK") for line in lines)


def test_self_tests_fail_where_a_matrix_cannot_be_made():
    MANIFEST.write_text(json.dumps(manifest(case("a", ci=False))))
    assert "at least one trace case" in retrace("cases", MANIFEST, SELF_TESTS[0], status=1).stderr
    MANIFEST.write_text(json.dumps(manifest(case("a b"))))
    assert "'a b' cannot be passed" in retrace("cases", MANIFEST, SELF_TESTS[2], status=1).stderr


def test_a_version_1_manifest_lists_its_own_roots_overrides_and_backends():
    Path("suite").mkdir()
    Path("suite/cases.yaml").write_text("""
version: 1
fixture_root: traces
golden_root: ../goldens
backends: {softpipe: {extends: DirectGLES}}
cases:
  - name: 1.20
    trace_file: a.trace
    golden: a.png
    ci_backends: [DirectGLES, softpipe]
    backend_overrides: {softpipe: {golden: /pictures/soft.png}}
""")

    def listing(name, status=0):
        return retrace("cases", "suite/cases.yaml", "--case", "1.20", "--format", name, status=status).output

    assert listing("fixture-files") == "suite/traces/a.trace\ngoldens/a.png\n/pictures/soft.png\n"
    assert json.loads(listing("github-test-matrix"))["include"] == [
        {"backend": "DirectGLES", "case": "1.20"}, {"backend": "softpipe", "case": "1.20"}]
    assert listing("github-split-matrix") == '{"include":[]}\n'
    assert "cannot express the backend_overrides of 1.20" in listing("cmake", status=1)
