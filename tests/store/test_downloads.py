"""Downloads, from a server on loopback that cuts, stalls, redirects and lies."""
import hashlib
import os
import shutil
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from support.programs import retrace, run
from support.store import TRACE, at_once, cache, cached_files, lfs_pointer, refusal, sha256, stored, tool


def answer(body=TRACE, status=200, length=None, stall=False, **headers):
    def send(handler):
        handler.send_response(status)
        for name, value in {"Content-Length": length or len(body), **headers}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body)
        if stall:
            handler.rfile.read()  # Until the client hangs up.
    return send


def hang_up(handler):
    handler.close_connection = True


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answers, requests = self.server.answers, self.server.requests
        requests.append((self.path, self.headers["Authorization"]))
        answers[min(len(requests), len(answers)) - 1](self)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    """Starts a server that gives its answers in turn, and then the last one again."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("RETRACE_DOWNLOAD_", "PIGLIT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("RETRACE_DOWNLOAD_RETRIES", "0")
    servers = []

    def start(*answers, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.answers, server.requests = answers or [answer()], []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/a.trace"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server
    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def etag(content, part_size=None):
    if not part_size:
        return f'"{hashlib.md5(content).hexdigest()}"'
    parts = [hashlib.md5(content[i:i + part_size]).digest() for i in range(0, len(content), part_size)]
    return f'"{hashlib.md5(b"".join(parts)).hexdigest()}-{len(parts)}"'


def test_many_processes_download_once(serve):
    server = serve()
    [path] = set(at_once(6, lambda _: stored("a.trace", url=server.url)))
    assert path.read_bytes() == TRACE and path.is_relative_to(cache()) and len(server.requests) == 1
    stored("a.trace", url=server.url, env={"RETRACE_DOWNLOAD_FORCE": 1})
    assert len(server.requests) == 2


def test_a_file_that_is_there_is_not_downloaded(serve):
    server = serve()
    Path("a.trace").write_bytes(b"mine")
    assert stored("a.trace", url=server.url).read_bytes() == b"mine" and server.requests == []


def test_an_lfs_pointer_is_resolved_and_checked_and_left_alone(serve):
    Path("a.trace").write_bytes(TRACE)
    tool("pack", "a.trace", "a.tgz")
    packed = Path("a.tgz").read_bytes()
    server = serve(answer(packed))
    Path("a.tgz").write_bytes(lfs_pointer(packed))
    assert stored("a.tgz", "a.trace", server.url).read_bytes() == TRACE
    assert Path("a.tgz").read_bytes() == lfs_pointer(packed)
    Path("a.tgz").write_bytes(lfs_pointer(b"a newer archive"))
    assert "its sha256 is" in refusal("a.tgz", "a.trace", server.url)


def test_a_file_url_is_never_stale(tmp_path):
    for content in (b"first", b"other"):
        Path("a b é.bin").write_bytes(content)
        assert stored("a.trace", url=f"file://{tmp_path}/a b é.bin").read_bytes() == content
    assert "cannot download file://" in refusal("a.trace", url=f"file://{tmp_path}/absent")
    assert "must start with http://" in refusal("a.trace", url="traces/a.trace")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_https_needs_a_trusted_certificate(serve):
    run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-keyout", "key.pem", "-out", "cert.pem",
        "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    url = serve(tls=tls).url
    assert "certificate" in refusal("a.trace", url=url)
    assert stored("a.trace", url=url, env={"SSL_CERT_FILE": "cert.pem"}).read_bytes() == TRACE


def test_a_slow_download_shows_its_progress(serve):
    def slowly(handler):
        time.sleep(3.1)  # Longer than the time between two lines of progress.
        answer()(handler)
    assert " of 293.0 KiB\n" in tool("store", "a.trace", "", serve(slowly).url).stderr


FAULTS = {
    "cut short after 1000 of 300000 bytes": answer(TRACE[:1000], length=len(TRACE)),
    "does not match its ETag": answer(ETag=etag(b"other")),
    "it is empty": answer(b""),
    "returned nothing": hang_up,
    **{f"status {status}": answer(b"busy", status) for status in (429, 500, 502, 503, 504)},
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_that_may_pass_is_named_and_retried(serve, message):
    server = serve(FAULTS[message], FAULTS[message], answer())
    assert message in refusal("a.trace", url=server.url) and cached_files() == []
    assert stored("a.trace", url=server.url, env={"RETRACE_DOWNLOAD_RETRIES": 1}).read_bytes() == TRACE


def test_retries_are_bounded(serve):
    server = serve(answer(b"", 503))
    assert "in 3 attempts" in refusal("a.trace", url=server.url, env={"RETRACE_DOWNLOAD_RETRIES": 2})
    assert len(server.requests) == 3


@pytest.mark.parametrize("stall", [answer(TRACE[:5000], length=len(TRACE), stall=True), lambda h: h.rfile.read()])
def test_a_server_that_stalls(serve, stall):
    assert "stalled for 0.2 s" in refusal("a.trace", url=serve(stall).url, env={"RETRACE_DOWNLOAD_STALL_SECONDS": 0.2})
    assert cached_files() == []


@pytest.mark.parametrize("reply, message", [
    (answer(b"no", 404), "status 404"),
    (answer(b"no", 401), "RETRACE_DOWNLOAD_TOKEN"),
    (answer(TRACE[:10], 206), "status 206"),
    (answer(lfs_pointer(TRACE)), "is a Git LFS pointer"),
    (answer(b"x", length=1 << 50), "larger than the limit of 64.0 GiB"),
])
def test_a_lasting_fault_is_not_retried(serve, reply, message):
    server = serve(reply)
    assert message in refusal("a.trace", url=server.url, env={"RETRACE_DOWNLOAD_RETRIES": 3})
    assert len(server.requests) == 1 and cached_files() == []


def test_a_length_that_is_too_small_is_caught_by_either_hash(serve):
    assert "ETag" in refusal("a.trace", url=serve(answer(TRACE[:2000], length=1000, ETag=etag(TRACE[:2000]))).url)
    assert "its sha256 is" in refusal("a.trace", url=serve(answer(TRACE[:2000], length=1000)).url, sha=sha256(TRACE))


def test_etags(serve):
    large = TRACE * 40
    for body, tag in [(TRACE, etag(TRACE)), (TRACE, etag(TRACE, 8 << 20)), (large, etag(large, 5 << 20)),
                      (large, etag(large, 8 << 20)), (TRACE, '"5f3a-1b2c"'), (TRACE, "W/" + etag(b"other"))]:
        assert stored("a.trace", url=serve(answer(body, ETag=tag)).url).read_bytes() == body
    assert "ETag" in refusal("a.trace", url=serve(answer(large[::-1], ETag=etag(large, 5 << 20))).url)
    assert stored("a.trace", url=serve(answer(ETag=etag(b"encrypted"))).url, sha=sha256(TRACE)).read_bytes() == TRACE


def test_the_token_follows_no_redirect_and_stays_out_of_the_log(serve):
    other = serve(answer(b"no", 403))
    first = serve(answer(b"", 302, Location="/moved"), answer(b"", 307, Location=other.url))
    log = refusal("a.trace", url=first.url + "?signature=secret",
                  env={"RETRACE_DOWNLOAD_TOKEN": "secret", "RETRACE_DOWNLOAD_TOKEN_HOST": "127.0.0.1"})
    assert [token for _, token in first.requests + other.requests] == ["Bearer secret", None, None]
    assert f"Downloading {first.url}\n" in log and "secret" not in log
    assert "secret" not in refusal("a.trace", url=other.url.replace("//", "//me:secret@"))
    assert "one line" in refusal("a.trace", url=other.url, env={"RETRACE_DOWNLOAD_TOKEN": "a\nb"})


def test_a_store_that_redirects_to_a_signed_url(serve, tmp_path):
    env = {"RETRACE_DOWNLOAD_TOKEN": "secret", "RETRACE_DOWNLOAD_TOKEN_HOST": "127.0.0.1"}
    store = serve(answer(b"see there", 302, Location="/signed?key=1"), answer())
    assert stored("a.trace", url=store.url, env=env).read_bytes() == TRACE
    assert store.requests == [("/a.trace", "Bearer secret"), ("/signed?key=1", None)]
    Path("local").write_bytes(TRACE)
    to_a_file = serve(answer(b"", 302, Location=f"file://{tmp_path}/local"))
    assert "neither http" in refusal("a.trace", url=to_a_file.url, env=env)


@pytest.mark.parametrize("hosts, url, is_sent", [
    ("", "http://127.0.0.1/", False), ("127.0.0.1", "http://127.0.0.1:81/", True),
    ("a.test, LOCALHOST:81", "http://localhost:81/", True), ("localhost:81", "http://localhost:82/", False),
    ("store.test", "http://store.test/", False), ("http://store.test", "http://store.test/", True),
    ("https://store.test", "http://store.test/", False), ("http://store.test", "http://store.test.other.test/", False),
    ("http://store.test", "http://store.test@other.test/", False)])
def test_the_token_goes_only_to_a_host_that_the_user_named(serve, hosts, url, is_sent):
    proxy = serve(answer(b"no", 401))  # It answers for every name, so nothing else is asked.
    log = refusal("a.trace", url=url + "a.trace", env={
        "http_proxy": f"http://127.0.0.1:{proxy.server_port}", "RETRACE_DOWNLOAD_TOKEN": "secret",
        "RETRACE_DOWNLOAD_TOKEN_HOST": hosts})
    assert [token == "Bearer secret" for _, token in proxy.requests] == [is_sent]
    assert ("RETRACE_DOWNLOAD_TOKEN_HOST" in log) != is_sent


def test_the_url_in_a_traces_yml_does_not_name_a_host_for_the_token(serve):
    store = serve(answer(b"no", 401))
    Path("traces.yml").write_text(f"traces-db: {{download-url: '{store.url}/'}}\n"
                                  f"traces: {{a.trace: {{gl-test: {{checksum: {'a' * 32}}}}}}}")
    for hosts in "", "127.0.0.1":
        retrace("piglit", "compare", "yaml", "-y", "traces.yml", "-d", "gl-test", "-j", "secret", status=1,
                env={"RETRACE_DOWNLOAD_TOKEN_HOST": hosts})
    assert [token for _, token in store.requests] == [None, "Bearer secret"]


def test_redirects(serve, tmp_path):
    onward = answer(b"", 302, Location=serve().url, ETag=etag(b""))
    assert stored("a.trace", url=serve(onward).url).read_bytes() == TRACE
    assert "redirects" in refusal("a.trace", url=serve(answer(b"", 302, Location="/a.trace")).url)
    Path("local").write_bytes(TRACE)
    assert "neither http" in refusal("a.trace", url=serve(answer(b"", 302, Location=f"file://{tmp_path}/local")).url)


@pytest.mark.parametrize("variables", [
    {"RETRACE_DOWNLOAD_CACHING_PROXY": "{proxy}", "RETRACE_DOWNLOAD_TOKEN_FILE": "jwt"},
    {"PIGLIT_REPLAY_EXTRA_ARGS": "--keep-image --download-caching-proxy-url={proxy} --jwt-file jwt"},
    {"PIGLIT_REPLAY_EXTRA_ARGS": "-c {proxy} -j other", "RETRACE_DOWNLOAD_TOKEN": "secret"},
])
def test_the_caching_proxy_and_the_token_from_our_variables_and_piglits(serve, variables):
    origin, proxy = serve(), serve()
    Path("jwt").write_text("secret\n")
    env = {name: value.format(proxy=proxy.url + "?uri=") for name, value in variables.items()}
    stored("a.trace", url=origin.url + " v=2:x", env=env)
    assert origin.requests == [] and proxy.requests == [(f"/a.trace?uri={origin.url}%20v=2:x", "Bearer secret")]


def test_unusable_settings(serve):
    url = serve().url
    assert "from 0 to 100" in refusal("a.trace", url=url, env={"RETRACE_DOWNLOAD_RETRIES": "many"})
    assert "--jwt lacks its value" in refusal("a.trace", url=url, env={"PIGLIT_REPLAY_EXTRA_ARGS": "--jwt"})


def test_a_download_to_a_chosen_path(serve):
    server = serve(answer(), answer(b"cut", length=9), answer(b"newer"))
    command, forced = ("ensure", server.url, "db/game/a.trace"), {"PIGLIT_REPLAY_EXTRA_ARGS": "-w"}
    assert sorted(at_once(3, lambda _: tool(*command).stdout)) == ["false\n", "false\n", "true\n"]
    tool(*command, env=forced, status=1)
    assert os.listdir("db/game") == ["a.trace"] and Path("db/game/a.trace").read_bytes() == TRACE
    tool(*command, sha256(b"newer"))
    assert Path("db/game/a.trace").read_bytes() == b"newer"
