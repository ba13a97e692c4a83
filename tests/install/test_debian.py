"""CPack's Debian package. It is unpacked into a folder, so the test needs no root and changes no system."""
import gzip
import re
import shutil
from pathlib import Path

import pytest

from support.example import Example
from support.programs import BUILD, retrace, run

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="dpkg-dev is not installed")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, cwd=folder, umask=0o077)
    [file] = folder.glob("retrace_*.deb")
    run("dpkg-deb", "--extract", file, folder / "root")
    yield file
    shutil.rmtree(folder)


@pytest.fixture
def prefix(package):
    return package.parent / "root/usr"


def test_the_example_passes_fails_and_is_updated(prefix):
    example = Example()
    example.configure(f"-DCMAKE_PREFIX_PATH={prefix}")
    example.check_pass_fail_and_update(prefix / "bin/retrace")


def test_it_depends_on_every_library_that_is_linked_or_opened(package, prefix):
    depends = run("dpkg-deb", "--field", package, "Depends").stdout.strip()
    libraries = {"libEGL.so.1", "libvulkan.so.1"}  # The worker opens these itself.
    for program in (*prefix.glob("bin/*"), *prefix.glob("libexec/retrace/*")):
        libraries.update(re.findall(r"NEEDED +(\S+)", run("objdump", "-p", program).stdout))
    assert len(libraries) > 10
    owners = run("dpkg-query", "--search", *(f"*/{library}" for library in libraries)).stdout
    for library in libraries:
        packages = re.findall(rf"^([^:]+):.*/{re.escape(library)}$", owners, re.MULTILINE)
        assert set(packages) & set(re.split(r"[ ,]", depends)), f"nothing in Depends holds {library}"

    Path("control").write_text(f"Source: user\nBuild-Depends: {depends}\n")
    run("dpkg-checkbuilddeps", "-I", "control")


def test_its_files_are_roots_and_where_debian_wants_them(package, prefix):
    for line in run("dpkg-deb", "--contents", package).stdout.splitlines():
        assert re.match(r"(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--) root/root .* \./usr/", line)
    assert gzip.decompress((prefix / "share/man/man1/retrace.1.gz").read_bytes()).decode() == retrace("manual").stdout
    assert (prefix / "share/zsh/vendor-completions/_retrace").is_file()
    assert (prefix / "share/doc/retrace/copyright").is_file()
