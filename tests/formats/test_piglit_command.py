"""`retrace piglit` where Debian's replayer.py is at fault or lacks something."""
import hashlib
import http.server
import json
import tarfile
import threading
from pathlib import Path

import pytest
from PIL import Image

from support.piglit import (BLUE, DEVICE, GREEN, RED, SIDE, checksum_of, list_dialect, map_dialect, pixels_of,
                            write_trace)
from support.programs import CORPUS, SOURCE, needs_corpus, retrace
from support.trace_writer import GlScript


def piglit_line(done):
    return json.loads(done.stdout.splitlines()[-1].removeprefix("PIGLIT: "))


def compare_yaml(text, *options, device=DEVICE, **more):
    Path("traces.yml").write_text(text)
    return retrace("piglit", "compare", "yaml", "-d", device, "-y", "traces.yml", *options, **more)


def test_a_wrong_device_name_is_an_error():
    message = f"there is no device 'gl-tset'; the known ones are {DEVICE}"
    assert message in compare_yaml(list_dialect({"a.trace": "0"}), device="gl-tset", status=1).stderr
    assert message in retrace("piglit", "query", "-y", "traces.yml", "traces", "-d", "gl-tset", status=2).stderr


def test_a_mistyped_key_is_an_error():
    done = compare_yaml(list_dialect({"a.trace": "0"}).replace("expectations", "expectation"), status=1)
    assert "traces.yml:3: unknown key 'expectation'; the nearest known key is 'expectations'" in done.stderr


def test_a_missing_trace_does_not_end_the_run():
    write_trace("replayer-db/b.trace", BLUE)
    done = compare_yaml(map_dialect({"gone.trace": "0", "b.trace": checksum_of(BLUE)}), status=1)
    assert "gone.trace: is missing" in done.stderr
    assert "Images match for:\n  b.trace" in done.stdout


def test_the_result_line_is_that_of_piglit_in_2026():
    write_trace("replayer-db/b.trace", BLUE)
    blue, red = checksum_of(BLUE), checksum_of(RED)
    assert retrace("piglit", "compare", "trace", "b.trace", blue).stdout.splitlines()[-1] == (
        f'PIGLIT: {{"images": [{{"image_desc": "b.trace", "checksum_ref": "{blue}", "checksum_render": "{blue}", '
        f'"image_ref": "{blue}.png", "image_render": "{blue}.png"}}], "result": "pass"}}')
    for name, status, rendered in ("b.trace", 2, blue), ("gone.trace", 1, None):
        image = piglit_line(retrace("piglit", "compare", "trace", name, red, status=status))["images"][0]
        assert (image["checksum_ref"], image["checksum_render"]) == (red, rendered)


def test_replay_options_are_honoured_or_refused():
    gl = GlScript(SIDE, SIDE)
    gl.clear(0, 0, 1)
    gl.framebuffer(gl.texture(SIDE, SIDE))
    gl.clear(1, 0, 0)
    gl.swap()
    gl.save("a.trace")
    window = hashlib.md5(bytes(BLUE) * SIDE * SIDE).hexdigest()
    Path("traces.yml").write_text(map_dialect({"a.trace": window}))
    compare = ["piglit", "compare", "trace", "-p", ".", "a.trace", window]
    run = ["run", "traces.yml", "--device-name", DEVICE]
    retrace(*compare, status=2)
    for command in compare, run:
        retrace(*command, env={"PIGLIT_REPLAY_OPTIONS": "-b --snapshot-force-backbuffer"})
    for command, status in (compare, 2), (run, 1):
        done = retrace(*command, env={"PIGLIT_REPLAY_OPTIONS": "--ignore-calls=7"}, status=status)
        assert "PIGLIT_REPLAY_OPTIONS: '--ignore-calls=7' is unsupported" in done.output
    Path("piglit.conf").write_text("[replay]\noptions = --snapshot-force-backbuffer\n")
    retrace(*compare)


@pytest.mark.parametrize("path", ["angle/libangle_restricted_traces_chess.so", "angle/angle_trace_tests/chess"])
def test_angles_traces_are_unsupported_and_no_crash(path):
    write_trace("replayer-db/b.trace", BLUE)
    done = retrace("piglit", "compare", "trace", path, checksum_of(RED), status=2)
    assert piglit_line(done)["result"] == "skip" and "ANGLE's traces are unsupported" in done.stderr
    done = compare_yaml(map_dialect({path: "0", "b.trace": checksum_of(BLUE)}), status=2)
    assert f"Unsupported, so not replayed:\n  {path}" in done.stdout and "Images match for:\n  b.trace" in done.stdout
    text = retrace("run", "traces.yml", "--device-name", DEVICE, status=1).stdout
    assert "ANGLE's traces are unsupported" in text and "(1 pass, 1 error)" in text


def test_labels_drop_traces():
    write_trace("replayer-db/b.trace", BLUE)
    dropped = f"  gone.trace:\n    {DEVICE}:\n      label: [flakes, skip]\n"
    compare_yaml(map_dialect({"b.trace": checksum_of(BLUE)}) + "      label: [slow]\n" + dropped)
    assert retrace("piglit", "query", "-y", "traces.yml", "traces", "-d", DEVICE).stdout == "b.trace\n"
    assert "labels drop every trace" in compare_yaml("traces:\n" + dropped, status=1).stderr


@pytest.mark.parametrize("container", ["snappy", "gzip"])
def test_a_cut_trace_is_not_compared_at_an_earlier_frame(container):
    trace = Path("replayer-db/a.trace")
    write_trace(trace, *[GREEN] * 40, container=container, chunk_size=512)
    retrace("piglit", "compare", "trace", "a.trace", checksum_of(GREEN))
    trace.write_bytes(trace.read_bytes()[:-51])
    done = retrace("piglit", "compare", "trace", "a.trace", checksum_of(GREEN), status=1)
    assert "is cut short" in done.stderr and piglit_line(done)["result"] == "crash"


def test_a_cut_gfxreconstruct_capture_is_not_either():
    Path("cut.gfxr").write_bytes((SOURCE / "fixtures/crystal-isle.gfxr").read_bytes()[:-5])
    assert "is cut short" in retrace("piglit", "compare", "trace", "-p", ".", "cut.gfxr", "0", status=1).stderr


@needs_corpus
def test_glxgears_has_the_checksum_that_piglit_gives():
    with tarfile.open(CORPUS / "gl4es/fixtures/glxgears.tgz") as archive:
        Path("glxgears.trace").write_bytes(archive.extractfile("glxgears.trace").read())
    done = retrace("piglit", "compare", "trace", "-kp", ".", "glxgears.trace", "cc158b259cc03f16ae9ee002f406f04d")
    picture = "./results/trace/glxgears.trace-0000008335-cc158b259cc03f16ae9ee002f406f04d.png"
    assert piglit_line(done)["images"][0]["image_render"] == picture


def test_dump_takes_ranges_and_fails_without_a_picture():
    first, last = write_trace("a.trace", RED, GREEN)
    retrace("piglit", "dump", "-c", f"{last - 1}-{last},{first}", "a.trace")
    pictures = {file.name: Image.open(file).tobytes() for file in Path("results").iterdir()}
    assert pictures == {f"a.trace-{call:010}.png": pixels_of(colour)
                        for call, colour in [(first, RED), (last - 1, GREEN), (last, GREEN)]}
    assert str(last + 100) in retrace("piglit", "dump", "-c", last + 100, "a.trace", status=1).stderr
    for calls in ["seven", "9-3", "1,,2", "0-99999999"]:
        assert "--calls" in retrace("piglit", "dump", "-c", calls, "a.trace", status=2).stderr


def test_pictures_stay_in_the_output_folder(tmp_path):
    write_trace("db/a.trace", RED)
    Path("db/below").mkdir()
    for path in [tmp_path / "db/a.trace", "../../db/a.trace"]:
        done = retrace("piglit", "compare", "trace", "-p", "db/below", "-o", "out", path, "0", status=2)
        assert Path(piglit_line(done)["images"][0]["image_render"]).resolve().is_relative_to(tmp_path.resolve() / "out")


def test_the_environment_chooses_the_driver():
    write_trace("replayer-db/a.trace", RED)
    arguments = ["piglit", "compare", "trace", "a.trace", checksum_of(RED)]
    assert "Renderer: softpipe" in retrace(*arguments, env={"GALLIUM_DRIVER": "softpipe"}).stdout
    assert "Renderer: zink" in retrace(*arguments, env={"MESA_LOADER_DRIVER_OVERRIDE": "zink"}).stdout
    assert "Renderer: zink" in retrace(*arguments, "-d", "gl-zink-lvp").stdout
    done = retrace(*arguments, "-d", "gl-zink-lvp", env={"GALLIUM_DRIVER": "softpipe"}, status=1)
    assert "lacks 'zink'" in done.stderr


def test_profile_times_es_traces_which_eglretrace_cannot():
    write_trace("replayer-db/a.trace", RED, GREEN, BLUE)
    Path("my.conf").write_text("[replay]\nloop_times: 2\n")
    done = retrace("piglit", "profile", "-f", "my.conf", "trace", "a.trace")
    assert "wall-clock" in done.stdout and len(piglit_line(done)["images"][0]["frame_times"]) == 2

    Path("traces.yml").write_text(map_dialect({"a.trace": "0", "left-out.rdc": "0"}))
    assert "[frame_times] 3" in retrace("piglit", "profile", "yaml", "-d", DEVICE, "-y", "traces.yml").stdout
    done = retrace("piglit", "profile", "trace", "a.trace", env={"PIGLIT_REPLAY_LOOP_TIMES": "0"}, status=1)
    assert piglit_line(done) == {"images": [{"image_desc": "a.trace", "frame_times": None}], "result": "crash"}


def test_downloads_go_into_the_db(tmp_path):
    path = "demos/a b:c=d.trace"
    write_trace(Path("store", path), RED)
    url = (tmp_path / "store").as_uri() + "/"
    compare_yaml(f"traces-db:\n  download-url: {url}\n" + map_dialect({f'"{path}"': checksum_of(RED)}))
    write_trace(Path("store", path), BLUE)
    retrace("piglit", "download", "-u", url, path)
    assert Path("replayer-db", path).read_bytes() != Path("store", path).read_bytes()
    retrace("piglit", "download", "--force-download", "-u", url, path)
    assert Path("replayer-db", path).read_bytes() == Path("store", path).read_bytes()
    assert "gone.trace" in retrace("piglit", "download", "-u", url, "gone.trace", status=1).stderr
    assert "outside the db path" in retrace("piglit", "download", "-u", url, "../a.trace", status=1).stderr


def test_proxy_and_token(monkeypatch):
    seen = []

    class Store(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["Authorization"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"a trace")

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Path("token").write_text("open-sesame\n")
    with http.server.HTTPServer(("127.0.0.1", 0), Store) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        arguments = ["piglit", "download", "-w", "-u", url, "--jwt-file", "token", "a.trace"]
        output = retrace(*arguments).output + retrace(*arguments, "-c", url + "cache/").output
        output += retrace(*arguments, "--minio_host", "127.0.0.1:1", "-b", "bucket", "-r", "role").output
        server.shutdown()
    assert seen[0] == ("/a.trace", "Bearer open-sesame")
    assert seen[1][0] == f"/cache/{url}a.trace"
    assert seen[2] == ("/a.trace", None)
    assert "open-sesame" not in output


@needs_corpus
def test_query_reads_the_map_dialect_from_standard_input():
    text = (CORPUS / "piglit/map-traces-amd.yml").read_text()
    done = retrace("piglit", "query", "-y", "-", "traces", "-d", "vk-radv-raven", "-c", input=text)
    assert done.stdout == "unigine/sanctuary-d3d9.trace-dxgi\n43f9887b8d661c12ba31ab4aaceea126\n"


def test_unusable_arguments():
    retrace("piglit", status=2)
    assert "--yaml-file is required" in retrace("piglit", "query", "traces", status=2).stderr
    assert "gone.yml" in retrace("piglit", "compare", "yaml", "-d", DEVICE, "-y", "gone.yml", status=2).stderr
    Image.new("I;16", (2, 2)).save("deep.png")
    assert "16-bit grey" in retrace("piglit", "checksum", "deep.png", status=2).stderr
