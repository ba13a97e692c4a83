"""Holds docs/manifest.schema.json and docs/manifest.md to the loader."""
import copy
import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from support.programs import CORPUS, SOURCE, needs_corpus, retrace

SCHEMA = json.loads((SOURCE / "docs" / "manifest.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
DEFINITIONS = SCHEMA["definitions"]
MESSAGES = [{"match": "VUID", "reason": "a driver bug"}]
PER_BACKEND = {"golden": "b.png", "alternate_golden": "c.png", "ssim_threshold": 0.5, "env": {"A": 1, "B": None},
               "local_check": {"enabled": True, "mode": "auto", "tolerance": 3, "min_patch": 4},
               "known_messages": MESSAGES, "fast_forward": True,
               "ignore": [[0, 0, 1, 1], {"x": 0, "y": 0, "width": 1, "height": 1}], "expected_failure": "a bug"}
DRIVER = {"extends": "DirectGLES", "library": ["a.so", "b.so"], "env": {}, "vulkan": True, "device": 1, "verify": True,
          "helper": {"command": ["server"], "env": {}, "socket": "s", "install_hint": "install it"},
          "proof": {"renderer_has": "a", "renderer_lacks": ["b"], "log_has": [], "log_lacks": [],
                    "log_files": [], "thread_suffixes": [], "vulkan_device": True},
          "remote": "ssh board",
          "known_messages": [], "mesa": "tree", "optional_thread": "It has none.", "install_hint": "install it"}
CASE = {**PER_BACKEND, "name": "a", "trace_archive": "a.tgz", "trace_file": "a.trace", "target_call": "007",
        "width": 8, "height": 8, "crop_x": 0, "crop_y": 0, "crop_width": 0, "crop_height": 0, "timeout_seconds": 9,
        "ci": True, "ci_backends": ["DirectGLES"], "verify": False, "split": False, "derived_from": "b",
        "backend_overrides": {"DirectGLES": PER_BACKEND}, "coherent_as_flush": True, "ssim_metric": "global",
        "avoid_angle_llvmpipe_explicit_lod_bias": True, "labels": ["slow"], "lanes": [], "snapshot_from": "window",
        "window_samples": 4, "eglretrace_windows": True,
        "requires": {"gl": 4.4, "gles": "3.0", "extensions": ["GL_ARB_sync"]},
        "replayer": "retrace", "download_url": "file:///a.tgz", "sha256": "a" * 64}
TARGETS = [{"call": 7, "golden": "b.png", "alternate_golden": "c.png"}]
WITH_TARGETS = {"name": "b", "trace_file": "b.trace", "targets": TARGETS}
EVERYTHING = json.loads(json.dumps({
    "$schema": "manifest.schema.json", "description": "all keys", "version": 1, "fixture_root": "f", "golden_root": "g",
    "software_drivers": True, "backends": {"mine": DRIVER}, "lanes": {}, "defaults": {},
    "cases": [CASE, WITH_TARGETS]}))
CASE_PATH = ("cases", 0)
MAPS = {
    (): SCHEMA,
    CASE_PATH: DEFINITIONS["case"],
    (*CASE_PATH, "local_check"): DEFINITIONS["local_check"],
    (*CASE_PATH, "requires"): DEFINITIONS["requires"],
    (*CASE_PATH, "ignore", 1): DEFINITIONS["ignore"]["items"],
    (*CASE_PATH, "known_messages", 0): DEFINITIONS["messages"]["items"],
    (*CASE_PATH, "backend_overrides", "DirectGLES"): DEFINITIONS["override"],
    ("cases", 1, "targets", 0): DEFINITIONS["targets"]["items"],
    ("backends", "mine"): DEFINITIONS["driver"],
    ("backends", "mine", "helper"): DEFINITIONS["driver"]["properties"]["helper"],
    ("backends", "mine", "proof"): DEFINITIONS["driver"]["properties"]["proof"],
}
PROBES = [None, True, -1, 1.5, "word", [], {}]


def inside(manifest, path):
    for step in path:
        manifest = manifest[step]
    return manifest


def loader_says(manifest):
    Path("m.json").write_text(json.dumps(manifest))
    return retrace("cases", "m.json", status=None).stderr


def assert_agreement(manifest, what):
    fault = loader_says(manifest)
    if not re.search("unknown (backend|lane)", fault):  # A schema cannot follow a name to its definition.
        assert VALIDATOR.is_valid(manifest) == (fault == ""), f"{what}: {fault or 'the loader takes it'}"


def test_a_manifest_with_every_key_of_the_schema_loads():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    for path, schema in MAPS.items():
        assert set(inside(EVERYTHING, path)) == set(schema["properties"]) - {"targets"}
    VALIDATOR.validate(EVERYTHING)
    assert loader_says(EVERYTHING) == ""


def test_the_schema_and_the_manual_have_every_key_of_the_loader():
    sources = {file.name: file.read_text() for file in (SOURCE / "runner" / "host" / "manifest").glob("*.cpp")}
    case_keys = re.findall(r'^ +\{"(\w+)", +k(?:Both|V1)', sources["case_keys.cpp"], re.MULTILINE)
    assert set(case_keys) == {*CASE, *WITH_TARGETS}
    lists = re.findall(r"allow_keys\(\s*\{(.*?)\}", sources["case_keys.cpp"] + sources["driver_table_reader.cpp"], re.S)
    assert lists
    for keys in lists:
        assert set(re.findall(r'"(\w+)"', keys)) in [set(schema["properties"]) for schema in MAPS.values()]
    manual = (SOURCE / "docs" / "manifest.md").read_text()
    assert [key for schema in MAPS.values() for key in schema["properties"] if f"`{key}`" not in manual] == []


@pytest.mark.parametrize("path", MAPS, ids=lambda path: ".".join(map(str, path)) or "top")
def test_both_take_and_refuse_the_same_values(path):
    for key, probes in [(key, PROBES) for key in MAPS[path]["properties"]] + [("unheard_of", [1])]:
        for probe in probes:
            manifest = copy.deepcopy(EVERYTHING)
            inside(manifest, path)[key] = probe
            assert_agreement(manifest, f"{key}: {probe!r}")


def test_both_keep_newer_keys_out_of_a_mobilegl_manifest():
    required = ["name", "trace_archive", "trace_file", "golden", "target_call", "width", "height"]
    base = {key: CASE[key] for key in required}
    assert loader_says({"cases": [base]}) == ""
    for key, value in CASE.items():
        assert_agreement({"cases": [{**base, key: value}]}, key)
    for key, value in PER_BACKEND.items():
        assert_agreement({"cases": [{**base, "backend_overrides": {"DirectGLES": {key: value}}}]}, key)
    for key in EVERYTHING.keys() - {"cases"}:
        assert_agreement({"cases": [base], key: EVERYTHING[key]}, key)


def test_the_manuals_examples_load():
    examples = re.findall(r"```yaml\n(version: 1.*?)```", (SOURCE / "docs" / "manifest.md").read_text(), re.S)
    assert examples
    for example in examples:
        VALIDATOR.validate(yaml.safe_load(example))
        Path("m.yaml").write_text(example)
        assert json.loads(retrace("cases", "m.yaml").stdout)


@needs_corpus
@pytest.mark.parametrize("name", ["cases.yaml", "gl4es/trace_cases.json", "mobilegl/trace_cases.json"])
def test_real_manifests_fit(name):
    VALIDATOR.validate(yaml.safe_load((CORPUS / name).read_text()))
    assert json.loads(retrace("cases", CORPUS / name).stdout)
