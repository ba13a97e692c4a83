"""Manifests as people save them, broken ones, and ones past the limits."""
import codecs
import json
from pathlib import Path

import pytest

from support.programs import capped, retrace
from support.project import square_trace

YAML = """\
# Caf\u00e9 suite
defaults:
  trace_file: t.trace
  width: 64
  height: 48
cases:
  - name: caf\u00e9
    trace_archive: my traces/\u00fc.tgz
    golden: a.png
    target_call: 8203
    verify: true
"""
CASE = {"trace_file": "t.trace", "width": 64, "height": 48, "name": "caf\u00e9",
        "trace_archive": "my traces/\u00fc.tgz", "golden": "a.png", "target_call": 8203, "verify": True}
JSON = json.dumps({"cases": [CASE]}, indent=2, ensure_ascii=False) + "\n"
ROOT = "tools/trace_replay/fixtures/"
READ = [{**CASE, "trace_archive": ROOT + CASE["trace_archive"], "golden": ROOT + "a.png", "split": True}]


def read(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return json.loads(retrace("cases", name, "--format", "github-apk").stdout)


def refusal(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return retrace("cases", name, status=1).stderr


SAVED = {
    "clean": lambda text: text.encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "Notepad": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "UTF-16BE without a mark": lambda text: text.encode("utf-16-be"),
    "UTF-32BE": lambda text: codecs.BOM_UTF32_BE + text.encode("utf-32-be"),
    "UTF-32 without a mark": lambda text: text.encode("utf-32-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "no last line end": lambda text: text.rstrip().encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "leading zeros": lambda text: text.replace("8203", "0000008203").replace("64", "064").encode(),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name, text", [("m.yaml", YAML), ("m.json", JSON)], ids=["YAML", "JSON"])
def test_a_saved_file_reads_like_the_clean_one(name, text, way):
    assert read(name, SAVED[way](text)) == READ


@pytest.mark.parametrize("way", ["BOM", "CRLF", "CR", "Notepad"])
@pytest.mark.parametrize("name, text, line", [("m.yaml", YAML, 11), ("m.json", JSON, 11)], ids=["YAML", "JSON"])
def test_a_mistyped_key_has_its_line_however_the_file_was_saved(name, text, line, way):
    assert f"{name}:{line}: unknown key 'verfy'; the nearest known key is 'verify'" in refusal(
        name, SAVED[way](text.replace("verify", "verfy")))


@pytest.mark.parametrize("name, content", [
    ("tabs.json", JSON.replace("  ", "\t")),
    ("zeros.json", JSON.replace("  ", "\t").replace("8203", "0008203")),
    ("one line.json", json.dumps({"cases": [CASE]}, separators=(",", ":")).replace("8203", "0008203")),
    ("escapes.json", json.dumps({"cases": [CASE]})),
    ("json.yaml", JSON),
    ("flow.yaml", JSON.replace("true", "true, # a comment")),
    ("markers.yaml", "%YAML 1.2\n---\n" + YAML + "...\n"),
    ("truth.yaml", YAML.replace("true", "Yes")),
    ("comment.yaml", YAML.encode().replace(b"Caf\xc3\xa9", b"Caf\xe9")),
    ("merge.yaml", "x-small: &small {width: 64, height: 1}\nx-tall: &tall {height: 48, trace_file: other}\n"
     + YAML.replace("  width: 64\n  height: 48\n", "  <<: [*tall, *small]\n")),
    ("alias.yaml", "x-call: &call 8203\n" + YAML.replace(": 8203", ": *call")),
])
def test_other_spellings(name, content):
    assert read(name, content) == READ


@pytest.mark.parametrize("way", ["UTF-16 without a mark", "UTF-32BE", "Notepad", "leading zeros"])
def test_add_changes_a_saved_file_as_it_changes_the_clean_one(way):
    def after_add(name, content):
        Path(name).write_bytes(content)
        retrace("add", name, square_trace().save("new.trace"), "--backend", "DirectGLES")
        for file in Path().glob("new.*"):
            file.unlink()
        return Path(name).read_bytes()

    text = JSON.replace("{", '{\n  "version": 1,', 1).replace('"width": 64', '"width": 32')
    clean = after_add("clean.json", text.encode()).decode()
    assert [case["name"] for case in json.loads(clean)["cases"]] == ["caf\u00e9", "new"]
    assert after_add("saved.json", SAVED[way](text)) == SAVED[way](clean)


def test_quoted_numbers_are_numbers_in_version_1():
    assert read("m.yaml", "version: '1'\n" + YAML.replace("8203", '"0008203"')) == [{**READ[0], "split": False}]


@pytest.mark.parametrize("name, content, message", [
    ("m.yaml", "", "m.yaml: is empty"),
    ("m.yaml", "- a\n", "m.yaml:1: this value must be a manifest"),
    ("m.yaml", YAML + "    golden: b.png\n", "m.yaml:12: duplicate key 'golden': it is also on line 9"),
    ("m.json", JSON.replace('"width"', '"height"'), "m.json:6: duplicate key 'height': it is also on line 5"),
    ("m.json", JSON.replace("true", "true,"), "m.json:12: not JSON"),
    ("m.json", JSON[:100], "not JSON"),
    ("m.json", JSON + JSON, "m.json:15: not JSON"),
    ("m.yaml", YAML + "---\n" + YAML, "m.yaml:14: a second document"),
    ("m.yaml", YAML.replace("  width", "\twidth"), "m.yaml:4: not YAML: a tab indents this line"),
    ("m.yaml", YAML.replace("width: ", "width:\u00a0"), "m.yaml:4: not YAML: this line holds a no-break space"),
    ("m.yaml", "version: 1\ndefaults:\n  width:\u00a08\n", "which holds a no-break space"),
    ("m.yaml", "```yaml\n" + YAML + "```\n", "m.yaml:1: not YAML: this line is a Markdown fence"),
    ("m.yaml", YAML.replace("    golden", "<<<<<<< HEAD\n    golden"), "m.yaml:9: not YAML: a merge conflict"),
    ("m.json", "// Cases\n" + JSON, "m.json:1: not JSON: only YAML has comments"),
    ("m.yaml", YAML + '    derived_from: "open\n  - name: swallowed\n', "m.yaml:12: not YAML: this quote is never"),
    ("m.yaml", YAML + '    derived_from: &a "open\n  - name: swallowed\n', "not YAML: this quote is never"),
    ("m.yaml", YAML.encode("latin-1"), "m.yaml:7: 'caf\ufffd' is not UTF-8"),
    ("m.json", JSON.encode("latin-1"), "m.json:7: "),
    ("m.yaml", YAML.encode("utf-16")[:-1], "is not valid UTF-16"),
    ("m.yaml", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not text"),
    ("m.yaml", YAML.replace("a.png", '"goldens\\new.png"'), "write a backslash twice"),
    ("m.yaml", YAML.replace("8203", "8,203"), "target_call must be a whole number of 0 or more, not '8,203'"),
    ("m.yaml", YAML.replace("8203", ""), "m.yaml:10: target_call must be a whole number of 0 or more, not left empty"),
    ("m.yaml", YAML.replace("8203", "*nowhere"), "m.yaml:10: not YAML"),
    ("m.yaml", "cases: &all [*all]", "inside its own anchor"),
    ("m.yaml", "defaults: {<<: 3}", "<< must be a map to merge"),
    ("m.yaml", "[a]: b", "a key must be text"),
    ("m.yaml", ",", "m.yaml:1: not YAML"),
])
def test_a_broken_or_ambiguous_file_is_refused_with_its_cause(name, content, message):
    assert message in refusal(name, content)


def laughs():
    lines = ["x-0: &a0 [lol]"] + [f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(lines)


def inheritance():
    cases = [{"name": str(number)} for number in range(20_000)]
    defaults = {"trace_file": "t", "golden": "g", "env": {"A": "x" * 1_000_000}}
    return json.dumps({"version": 1, "defaults": defaults, "cases": cases})


@pytest.mark.parametrize("content, message", [
    (lambda: "#" * (33 << 20), "limit"),
    (lambda: "[" * 10_000_000, "nested more than 32 levels"),
    (lambda: "- " * 1_000_000, "nested more than 32 levels"),
    (lambda: "# YAML\n" + "[" * 10_000_000, "passes the limit"),
    (lambda: "# YAML\n{a: [" + "b," * 10_000_000, "passes the limit"),
    (lambda: "[" + "0," * 10_000_000, "limit of 1000000 values"),
    (laughs, "aliases expanded"),
    (lambda: f"x-a: &a {'x' * 1_000_000}\nx-b: [{'*a, ' * 10_000}]", "aliases expanded"),
    (lambda: "x-0: &a0 []\n" + "".join(f"x-{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 999)), "aliases nest"),
    (inheritance, "the rows pass the limit"),
    (lambda: json.dumps({"cases": [{}] * 100_001}), "more than 100000 cases"),
    (lambda: json.dumps({"version": 1, "lanes": {f"l{n}": {} for n in range(101)}}), "more than 100 lanes"),
], ids=["size", "JSON depth", "YAML depth", "open brackets", "long flow", "values", "laughs", "long aliases",
        "deep aliases", "defaults", "cases", "lanes"])
def test_past_a_limit_comes_a_refusal_under_a_memory_cap(content, message):
    Path("m.yaml").write_text(content())
    done = retrace("cases", "m.yaml", status=1, preexec_fn=capped(768, 120))
    Path("m.yaml").unlink()
    assert "m.yaml" in done.stderr and message in done.stderr
