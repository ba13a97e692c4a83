"""The two programs: bin/retrace, and the worker that it finds beside itself."""
import re
import shutil
import tarfile
from pathlib import Path

from support.programs import RETRACE, retrace, run
from support.project import pixels, square_picture, square_trace

HOST_LIBRARIES = {"opencv_core", "opencv_imgproc", "archive", "curl", "yaml-cpp", "cpp-httplib"}


def libraries(program):
    return set(re.findall(r"\blib([\w+-]+)\.so", run("ldd", program).stdout))


def test_the_worker_links_none_of_the_hosts_libraries():
    assert libraries(RETRACE) >= HOST_LIBRARIES
    assert libraries(RETRACE.with_name("retrace-worker")) & HOST_LIBRARIES == set()


def test_a_bare_trace_and_an_archive_replay_alike():
    with tarfile.open("a.TGZ", "w:gz") as archive:
        archive.add(square_trace().save("a.trace"))
    for name in ("a.trace", "a.TGZ"):
        retrace("replay", name, "-o", f"{name}.png")
        assert pixels(Path(f"{name}.png")) == pixels(square_picture())


def test_a_missing_worker_is_named():
    alone = shutil.copy(RETRACE, "./retrace")
    done = run(alone, "replay", square_trace().save("a.trace"), "-o", "out.png", status=None)
    assert done.returncode != 0 and "retrace-worker is neither in" in done.stderr


def test_it_works_through_a_link():
    Path("link").symlink_to(RETRACE)
    run("./link", "replay", square_trace().save("a.trace"), "-o", "out.png")
    assert pixels(Path("out.png")) == pixels(square_picture())
