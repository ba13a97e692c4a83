"""`retrace hints`: from results to the file that packs shards."""
import json
from pathlib import Path

from support.programs import retrace

HINTS = Path("trace_duration_hints.json")


def result(output, case, seconds, backend="DirectGLES", lane="monolith", status="pass", ssim=1.0):
    folder = Path(output, case, backend if lane == "monolith" else f"{backend}.{lane}")
    folder.mkdir(parents=True)
    (folder / "result.json").write_text(json.dumps({
        "format_version": 1, "case": case, "backend": backend, "lane": lane, "status": status, "message": "",
        "ssim": ssim, "renderer": "llvmpipe", "seconds": seconds}))


def test_the_results_of_several_shards_become_hints_that_pack_shards():
    result("one", "long", 400.4)
    result("one", "short", 0.001, lane="spawn")
    result("two", "wrong", 2.26, status="fail", ssim=0.5)
    result("two", "short", 100)
    result("two", "broken", 0.1, status="crash", ssim=None)
    assert "Wrote 4 durations" in retrace("hints", "one", "two").stdout
    assert json.loads(HINTS.read_text()) == {"linux": {"seconds": {
        "long": {"DirectGLES": {"monolith": 400}}, "short": {"DirectGLES": {"monolith": 100, "spawn": 0.1}},
        "wrong": {"DirectGLES": {"monolith": 2.3}}}}}

    Path("cases.json").write_text(json.dumps({
        "version": 1, "defaults": {"trace_file": "t.trace", "golden": "g.png", "ci_backends": ["DirectGLES"]},
        "cases": [{"name": name} for name in ("short", "long", "wrong")]}))
    shards = json.loads(retrace("cases", "cases.json", "--format", "github-test-shard-matrix", "--shards", 2).stdout)
    assert [(shard["names"], shard["seconds"]) for shard in shards["include"]] == [
        (["long"], 400), (["short", "wrong"], 102)]


def test_other_hints_platforms_and_notes_stay():
    before = {"description": ["one", "two"], "android": {"seconds": {"a": {"DirectGLES": {"monolith": 9}}}},
              "linux": {"source": "a run", "seconds": {"a": {"DirectGLES": {"monolith": 5, "verify": 6.5}}}}}
    Path("h.json").write_text(json.dumps(before))
    result("out", "a", 20)
    retrace("hints", "out", "-o", "h.json")
    before["linux"]["seconds"]["a"]["DirectGLES"]["monolith"] = 20
    assert json.loads(Path("h.json").read_text()) == before
    retrace("hints", "out", "-o", "h.json", "--platform", "android")
    assert json.loads(Path("h.json").read_text())["android"]["seconds"]["a"] == {"DirectGLES": {"monolith": 20}}


def test_nothing_is_written_without_a_duration_or_over_another_file():
    Path("empty").mkdir()
    assert "holds no result" in retrace("hints", "empty", status=2).stderr
    result("broken", "a", 1, status="error", ssim=None)
    assert "no duration" in retrace("hints", "broken", status=2).stderr
    assert not HINTS.exists()
    result("out", "a", 1)
    for text in ('{"cases": []}', "some notes"):
        HINTS.write_text(text)
        assert str(HINTS) in retrace("hints", "out", status=2).stderr
        assert HINTS.read_text() == text
