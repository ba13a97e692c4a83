import pytest


@pytest.fixture(autouse=True)
def private_folders(tmp_path, tmp_path_factory, monkeypatch):
    """Each test works in a folder and a cache of its own, and no setting of the user's reaches it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RETRACE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    for name in ("RETRACE_UPDATE_GOLDENS", "RETRACE_FAST_FORWARD", "RETRACE_RETRIES", "DISPLAY", "WAYLAND_DISPLAY",
                 "GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE", "mesa_glthread"):
        monkeypatch.delenv(name, raising=False)
