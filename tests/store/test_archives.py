"""From an archive or a bare trace to a file on disk, and from a trace to an archive."""
import io
import os
import tarfile
import zipfile
from pathlib import Path

import pytest

from support.programs import CORPUS, capped, needs_corpus
from support.store import TRACE, at_once, cache, cached_files, lfs_pointer, refusal, sha256, stored, tool


def archive(name, *members):
    """Each member is a name and its bytes."""
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as file:
            for member, content in members:
                file.writestr(member, content)
        return name
    with tarfile.open(name, {".tgz": "w:gz", ".xz": "w:xz", ".bz2": "w:bz2", ".tar": "w"}[Path(name).suffix]) as file:
        for member, content in members:
            info = tarfile.TarInfo(member)
            info.size = len(content)
            file.addfile(info, io.BytesIO(content))
    return name


def packed(name):
    if name.endswith(".zip"):
        return archive(name, ("game.trace", TRACE))
    Path("game.trace").write_bytes(TRACE)
    tool("pack", "game.trace", name)
    return name


@pytest.mark.parametrize("name", ["a.tgz", "a.tar.xz", "a.tar.bz2", "a.tar", "a.zip"])
@pytest.mark.parametrize("stored_as", ["jeu é.trace", "./jeu é.trace", "top/jeu é.trace", "./top\\jeu é.trace"])
def test_only_the_wanted_member_is_written(name, stored_as):
    archive(name, ("._jeu é.trace", b"fork"), ("__MACOSX/jeu é.trace", b"fork"), (stored_as, TRACE), ("notes", b"x"))
    path = stored(name, "jeu é.trace", env={"LC_ALL": "C"})
    assert path.read_bytes() == TRACE and cached_files() == ["jeu é.trace"]
    assert Path(tool("named", name).stdout.splitlines()[0]).read_bytes() == TRACE


@needs_corpus
def test_a_real_archive():
    file = CORPUS / "gl4es" / "fixtures" / "glxgears.tgz"
    with tarfile.open(file) as reference:
        assert stored(file, "glxgears.trace").read_bytes() == reference.extractfile("glxgears.trace").read()


@pytest.mark.parametrize("order", [1, -1])
def test_the_exact_name_wins_over_one_below_a_top_folder(order):
    archive("a.tgz", *[("old/a.trace", b"old"), ("older/a.trace", b"older"), ("a.trace", TRACE)][::order])
    assert stored("a.tgz", "a.trace").read_bytes() == TRACE
    assert stored("a.tgz", "old\\a.trace").read_bytes() == b"old"


def shared(member, **options):
    """Stores a member of a.tgz, of which other cases use other members."""
    done = tool("shared", "a.tgz", member, **options)
    return done.stderr or Path(done.stdout.splitlines()[0])


@pytest.mark.parametrize("top", ["", "top/"])
def test_the_traces_of_a_shared_archive_are_unpacked_in_one_pass(top):
    archive("a.tgz", *[(f"{top}{i}/a.trace", b"%d" % i) for i in range(6)], ("notes", b"x"))
    assert shared("0/a.trace").read_bytes() == b"0"
    assert cached_files() == ["a.trace"] * 6 + ["done"]
    # With this limit, another pass would fail.
    paths = at_once(6, lambda i: shared(f"./{i}/a.trace", env={"RETRACE_UNPACK_LIMIT": "1"}))
    assert [path.read_bytes() for path in paths] == [b"%d" % i for i in range(6)]
    paths[3].write_bytes(b"damage")
    assert shared("3/a.trace").read_bytes() == b"3"


def test_one_pass_gives_no_member_that_would_be_refused_alone():
    archive("a.tgz", ("x/a.trace", b"a"), ("x/b.trace", b"1"), ("y/b.trace", b"2"), ("x/c.trace", lfs_pointer(TRACE)),
            ("x/d/e.trace", b"below"), ("d/e.trace", b"exact"))
    assert shared("a.trace").read_bytes() == b"a"
    assert "ambiguous: x/b.trace, y/b.trace" in shared("b.trace", status=1)
    assert "is a Git LFS pointer" in shared("c.trace", status=1)
    assert shared("d/e.trace").read_bytes() == b"exact"


def test_one_pass_fills_about_half_of_the_cache_at_most():
    archive("a.tgz", *[(f"{i}.trace", TRACE) for i in range(9)])
    assert shared("8.trace", env={"RETRACE_CACHE_LIMIT": "1500K"}).read_bytes() == TRACE
    assert cached_files() == ["0.trace", "1.trace", "2.trace", "8.trace", "done"]


def test_a_damaged_shared_archive_gives_no_trace():
    sound = Path(archive("a.tgz", ("a.trace", b"whole"), ("b.trace", TRACE))).read_bytes()
    Path("a.tgz").write_bytes(sound[:-1000])
    assert "a.tgz: is damaged" in shared("a.trace", status=1)
    assert list(cache().glob("unpacked/*/file/*")) == []


def test_no_name_in_an_archive_becomes_a_path(tmp_path):
    for name in ("../../../../outside.trace", f"{tmp_path}/outside.trace"):
        assert stored(archive("a.tgz", (name, TRACE)), name).is_relative_to(cache() / "unpacked")
    assert os.listdir(tmp_path) == ["a.tgz"] and not (cache().parent / "outside.trace").exists()
    assert "names no file" in refusal("a.tgz", "..")


@pytest.mark.parametrize("members, message", [
    ([("b.trace", b"1"), ("notes", b"2")], "has no member 'a.trace'; it holds b.trace, notes"),
    ([(f"{i}", b"") for i in range(25)], "18, 19 and 5 more"),
    ([], "it holds no file"),
    ([("a.trace", b"1"), ("./a.trace", b"2")], "has 2 members named 'a.trace'"),
    ([("x/a.trace", b"1"), ("y/a.trace", b"2")], "ambiguous: x/a.trace, y/a.trace"),
    ([("a.trace", lfs_pointer(TRACE))], "its member 'a.trace' is a Git LFS pointer"),
])
def test_a_member_that_cannot_be_used(members, message):
    assert message in refusal(archive("a.tgz", *members), "a.trace")
    assert cached_files() == []


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_a_link_is_not_followed(kind):
    with tarfile.open("a.tar", "w") as file:
        info = tarfile.TarInfo("a.trace")
        info.type, info.linkname = kind, "elsewhere"
        file.addfile(info)
    assert "is a link or a device" in refusal("a.tar", "a.trace")


@pytest.mark.parametrize("name", ["a.tgz", "a.tar.xz", "a.tar.zst", "a.zip"])
def test_a_damaged_archive_gives_no_trace(name):
    sound = Path(packed(name)).read_bytes()
    flipped = sound[:150_000] + bytes([sound[150_000] ^ 1]) + sound[150_001:]
    for damaged in (sound[:150_000], flipped, b"<html>Not found</html>"):
        Path(name).write_bytes(damaged)
        assert f"{name}: is damaged" in refusal(name, "game.trace")
    assert cached_files() == []


def test_files_that_are_no_fixture():
    assert "a.tgz: is missing" in refusal("a.tgz", "a.trace")
    Path("a.tgz").write_bytes(lfs_pointer(TRACE))
    assert "a.tgz: is a Git LFS pointer" in refusal("a.tgz", "a.trace")
    assert "a.tgz: is a Git LFS pointer" in refusal("a.tgz")
    Path("a.tgz").write_bytes(b"")
    assert "a.tgz: is empty" in refusal("a.tgz", "a.trace")
    assert "is a folder" in refusal(".")


@pytest.mark.parametrize("name", ["a.tgz", "a.zip"])
def test_the_limit_on_the_unpacked_size(name):
    archive(name, ("padding", bytes(3 << 20)), ("a.trace", TRACE))
    assert "unpacks to more than the limit of 2.0 MiB" in refusal(name, "a.trace", env={"RETRACE_UNPACK_LIMIT": "2M"})
    assert stored(name, "a.trace", env={"RETRACE_UNPACK_LIMIT": "4 MiB"}).read_bytes() == TRACE


def test_a_member_that_declares_too_much_is_refused_before_it_is_unpacked():
    member = tarfile.TarInfo("a.trace")
    member.size = 65 << 30
    Path("a.tar").write_bytes(member.tobuf(tarfile.GNU_FORMAT) + bytes(1 << 20))
    assert "more than the limit of 64.0 GiB" in refusal("a.tar", "a.trace", preexec_fn=capped())


def test_the_limit_on_members():
    Path("a.tar").write_bytes(tarfile.TarInfo("x").tobuf() * 100_001)
    assert "more than the limit of 100000 members" in refusal("a.tar", "a.trace", preexec_fn=capped())


def test_a_bare_trace_is_used_in_place(tmp_path):
    Path("a.trace").write_bytes(TRACE)
    assert stored("a.trace") == stored("a.trace", sha=sha256(TRACE).upper()) == tmp_path / "a.trace"
    assert tool("named", "a.trace").stdout == f"{tmp_path}/a.trace\n\n"
    assert f"has the sha256 {sha256(TRACE)}, but" in refusal("a.trace", sha=sha256(b"other"))


def test_an_archive_on_the_command_line_must_hold_one_trace():
    assert "has no trace; it holds notes" in tool("named", archive("a.zip", ("notes", b"")), status=1).stderr
    archive("a.zip", ("a.trace", b"1"), ("b.gfxr", b"2"))
    assert "has 2 traces: a.trace, b.gfxr" in tool("named", "a.zip", status=1).stderr


@pytest.mark.parametrize("name", ["a.tgz", "a.tar.xz", "a.tar.zst"])
def test_packing_is_reproducible(name):
    first = Path(packed(name)).read_bytes()
    os.rename("game.trace", "other.trace")
    os.utime("other.trace", (1e9, 1e9))
    os.chmod("other.trace", 0o700)
    tool("pack", "other.trace", name, "game.trace")
    assert Path(name).read_bytes() == first
    assert stored(name, "game.trace").read_bytes() == TRACE


def test_a_packed_archive_holds_no_time_and_no_owner():
    Path("é.trace").write_bytes(TRACE)
    tool("pack", "é.trace", "a.tgz")
    assert Path("a.tgz").read_bytes()[4:8] == bytes(4)
    with tarfile.open("a.tgz", encoding="utf-8") as file:
        assert [(m.name, m.mtime, m.uid, m.uname, m.mode) for m in file] == [("é.trace", 0, 0, "", 0o644)]
    assert "must end in .tar.zst" in tool("pack", "é.trace", "a.rar", status=1).stderr
