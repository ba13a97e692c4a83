"""The cache is never stale, mends itself, keeps to its limit and spares what is in use."""
import os
import resource
import shutil
import subprocess
import tarfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.programs import retrace
from support.store import STORE_TOOL, TRACE, at_once, cache, cached_files, refusal, stored, tool


def fixture(name, content=TRACE):
    """An archive and its member."""
    Path(f"{name}.trace").write_bytes(content)
    with tarfile.open(f"{name}.tar", "w") as file:
        file.add(f"{name}.trace")
    return f"{name}.tar", f"{name}.trace"


def overwrite_in_secret(path, offset):
    """Changes one byte, and keeps the size, the inode and the modification time."""
    before = os.stat(path)
    with open(path, "r+b") as file:
        file.seek(offset)
        byte = file.read(1)[0]
        file.seek(offset)
        file.write(bytes([byte ^ 1]))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@contextmanager
def in_use(archive, member):
    command = [STORE_TOOL, "store", archive, member]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        assert user.stdout.readline()
        yield


def test_the_key_is_the_content():
    source = fixture("a")
    path = stored(*source)
    written = path.stat().st_ctime_ns
    shutil.copy("a.tar", "copy.tar")
    assert stored("copy.tar", "a.trace") == path and path.stat().st_ctime_ns == written
    overwrite_in_secret("a.tar", 100_000)
    assert stored(*source).read_bytes() != TRACE


def test_a_remembered_hash_is_never_stale():
    Path("big.trace").write_bytes(TRACE * 20)
    unpacked = stored(*fixture("a", TRACE * 20))
    while time.time() < unpacked.stat().st_ctime + 5:  # Only the hashes of files of some age are remembered.
        time.sleep(0.2)
    stored("big.trace")
    [note] = (cache() / "notes").iterdir()
    overwrite_in_secret(note, 100)
    stored("big.trace")
    stored("big.trace", env={"RETRACE_CACHE_DIR": "big.trace/unusable"})
    for offset in (5, 6):
        overwrite_in_secret("big.trace", offset)
        stored("big.trace")
    stored("a.tar", "a.trace")
    overwrite_in_secret(unpacked, 5)
    assert stored("a.tar", "a.trace").read_bytes() == TRACE * 20


def replace_entry_with_a_file(path):
    shutil.rmtree(path.parents[1])
    path.parents[1].write_text("junk")


@pytest.mark.parametrize("damage", [
    lambda path: overwrite_in_secret(path, 9), lambda path: os.truncate(path, 10), Path.unlink,
    lambda path: (path.parents[1] / "sha256").write_text("junk"), replace_entry_with_a_file])
def test_a_damaged_entry_is_mended(damage):
    source = fixture("a")
    damage(stored(*source))
    assert stored(*source).read_bytes() == TRACE


def test_many_processes_unpack_once():
    source = fixture("a", TRACE * 10)
    assert len(set(at_once(8, lambda _: stored(*source).stat().st_ctime_ns))) == 1


def test_users_and_trimming_at_once():
    sources = [fixture("a"), fixture("b")]

    def use(index):
        command = [STORE_TOOL, "store", *sources[index % 2]]
        for _ in range(4):
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                                  env={**os.environ, "RETRACE_CACHE_LIMIT": "0"}) as user:
                assert Path(user.stdout.readline().strip()).read_bytes() == TRACE
    at_once(4, use)


def test_the_least_recently_used_entry_goes_first():
    plan = cache() / "plans" / ("0" * 32 + "-7.plan")
    plan.parent.mkdir()
    plan.write_bytes(TRACE)
    for age, entry in enumerate([stored(*fixture("b")).parents[1], stored(*fixture("a")).parents[1], plan]):
        os.utime(entry, (1e9 - age, 1e9 - age))
    stored("a.tar", "a.trace")
    stored(*fixture("c"), env={"RETRACE_CACHE_LIMIT": "700k"})
    assert cached_files() == ["a.trace", "c.trace"] and not plan.exists()


def test_plans_alone_keep_to_the_limit():
    folder = Path(tool("plans").stdout.strip())
    folder.mkdir()
    for digit in "123":
        (folder / (digit * 32)).write_bytes(TRACE)
        os.utime(folder / (digit * 32), (int(digit), int(digit)))
        tool("plans", env={"RETRACE_CACHE_LIMIT": "400k"})
        assert os.listdir(folder) == [digit * 32]


def test_an_entry_in_use_stays():
    with in_use(*fixture("a")):
        stored(*fixture("b"), env={"RETRACE_CACHE_LIMIT": "1"})
        assert cached_files() == ["a.trace", "b.trace"]
        assert "in use: 1" in retrace("cache", "--clear").stdout
        assert cached_files() == ["a.trace"]
    retrace("cache", "--clear")
    assert cached_files() == []


def test_the_command_shows_the_cache_and_clears_only_its_own_files():
    stored(*fixture("a"))
    foreign = [cache() / "thesis.txt", cache() / "unpacked" / "mine.trace"]
    for file in foreign:
        file.write_text("keep")
    shown = " ".join(retrace("cache", env={"RETRACE_CACHE_LIMIT": "1.5G"}).stdout.split())
    assert str(cache()) in shown and "unpacked 1 293.0 KiB" in shown and "293.0 KiB used of 1.5 GiB" in shown
    assert "Freed 293.0 KiB" in retrace("cache", "--clear").stdout
    assert all(file.exists() for file in foreign)
    assert "not a size" in retrace("cache", env={"RETRACE_CACHE_LIMIT": "plenty"}, status=2).stderr


def test_where_the_cache_is(tmp_path):
    source = fixture("a")
    unset = {"RETRACE_CACHE_DIR": "", "XDG_CACHE_HOME": "", "HOME": ""}
    assert stored(*source, env={**unset, "XDG_CACHE_HOME": tmp_path / "x"}).is_relative_to(tmp_path / "x/retrace")
    assert stored(*source, env={**unset, "HOME": tmp_path}).is_relative_to(tmp_path / ".cache/retrace")
    assert "set RETRACE_CACHE_DIR or HOME" in refusal(*source, env=unset)


def test_a_cache_that_cannot_be_made():
    message = refusal(*fixture("a"), env={"RETRACE_CACHE_DIR": "a.trace/cache"})
    assert "cannot write to the cache" in message and "RETRACE_CACHE_DIR" in message


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_cache_serves_what_it_has():
    path = stored(*fixture("a"))
    for folder in path.parents[:4]:
        folder.chmod(0o555)
    assert stored("a.tar", "a.trace") == path
    assert "cannot write to the cache: Permission denied" in refusal(*fixture("b"))


def test_a_full_disk_leaves_no_part_of_a_file():
    source = fixture("a")
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)), "restore_signals": False}
    assert "a.trace: cannot write it" in refusal(*source, **full)
    assert "a.tgz: cannot write it" in tool("pack", "a.trace", "a.tgz", status=1, **full).stderr
    assert cached_files() == [] and not Path("a.tgz").exists()
    assert stored(*source).read_bytes() == TRACE
