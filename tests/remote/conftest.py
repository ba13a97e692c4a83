import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from support.fault_layer import write_stripes
from support.programs import BUILD, SOURCE, run
from support.sshd import SSHD, running_sshd

UNSHARE = ["unshare", *([] if os.geteuid() == 0 else ["--map-root-user"]), "--mount"]


class Board:
    """A worker behind ssh. Its mount namespace hides the source, the build, the test's files and the rest of /tmp."""

    def __init__(self, folder, ssh, hidden):
        self.folder, self.ssh = folder, ssh
        self.cache, self.tmp = folder / "cache", folder / "tmp"
        self.remote = f"{ssh} {folder}/start"
        self.hiding = "\n".join(f"[ ! -d {path} ] || mount -t tmpfs none {path}" for path in map(shlex.quote, hidden))
        for path in self.cache, self.tmp:
            path.mkdir(parents=True)
        self.prepare("")

    def prepare(self, lines):
        """Shell commands that run before the worker."""
        (self.folder / "inside").write_text(f"""
            {self.hiding}
            cd {self.folder}
            export RETRACE_CACHE_DIR={self.cache} TMPDIR={self.tmp}
            echo $$ >>workers
            {lines}
            exec ../retrace-worker""")
        (self.folder / "start").write_text(f"#!/bin/sh\nexec {shlex.join(UNSHARE)} sh -e {self.folder}/inside\n")
        (self.folder / "start").chmod(0o755)

    def workers(self):
        """The process id of each that was started."""
        return (self.folder / "workers").read_text().split() if (self.folder / "workers").exists() else []

    def files(self):
        return sorted(file.name for file in self.cache.glob("received/*/file/*"))

    def through(self, *arguments):
        """The remote, behind relay.py."""
        return f"{shlex.join([sys.executable, '-S', str(SOURCE / 'tests/remote/relay.py'), *map(str, arguments)])} " \
               f"{self.remote}"


@pytest.fixture(scope="session")
def rack():
    if not Path(SSHD).exists():
        pytest.skip("openssh-server is not installed")
    if (tried := run(*UNSHARE, "true", status=None)).returncode != 0:
        pytest.skip(f"cannot make a mount namespace: {tried.stderr}")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name, running_sshd(Path(name)) as ssh:
        shutil.copy(BUILD / "bin" / "retrace-worker", name)
        yield Path(name), ssh


@pytest.fixture
def new_board(rack, tmp_path_factory):
    folder, ssh = rack
    hidden = [str(path.resolve()) for path in (tmp_path_factory.getbasetemp(), BUILD, SOURCE, Path("/tmp"))]
    return lambda: Board(Path(tempfile.mkdtemp(dir=folder)), ssh, hidden)


@pytest.fixture
def board(new_board):
    return new_board()


@pytest.fixture
def stripes(private_folders):
    """Writes stripes.trace, and gives the numbers of its draws."""
    return write_stripes()[0]
