"""The store, through tests/store/store_tool.cpp."""
import hashlib
import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.programs import BUILD, run

STORE_TOOL = BUILD / "bin" / "store_tool"
TRACE = random.Random(1).randbytes(300_000)


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def lfs_pointer(content):
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{sha256(content)}\nsize {len(content)}\n".encode()


def tool(*words, **options):
    return run(STORE_TOOL, *words, stdin=subprocess.DEVNULL, **options)


def stored(file, member="", url="", sha="", **options):
    """The trace's path on disk. The hash that comes with it must be right."""
    path, digest = tool("store", file, member, url, sha, **options).stdout.splitlines()
    assert digest == sha256(Path(path).read_bytes())
    return Path(path)


def refusal(file, member="", url="", sha="", **options):
    return tool("store", file, member, url, sha, status=1, **options).stderr


def at_once(count, work):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count)))


def cache():
    return Path(os.environ["RETRACE_CACHE_DIR"])


def cached_files():
    return sorted(path.name for path in cache().glob("*/*/file/*"))
