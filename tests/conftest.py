import pytest


@pytest.fixture(autouse=True)
def private_folders(tmp_path, tmp_path_factory, monkeypatch):
    """Each test works in a folder and a cache of its own, and no setting of the user's reaches it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RETRACE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    for name in ("RETRACE_UPDATE_GOLDENS", "RETRACE_FAST_FORWARD", "RETRACE_RETRIES", "DISPLAY", "WAYLAND_DISPLAY",
                 "GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE", "mesa_glthread"):
        monkeypatch.delenv(name, raising=False)


def pytest_sessionfinish(session, exitstatus):
    """CTest shows a file as skipped by this exit status, and would otherwise call it passed."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED) and "skipped" in outcomes:
        session.exitstatus = 0 if "passed" in outcomes else 77
