import os

import pytest


@pytest.fixture(autouse=True)
def no_settings_of_the_user(tmp_path, monkeypatch):
    """Neither their piglit.conf nor their choice of tools or driver reaches a test."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    for name in list(os.environ):
        if name.startswith(("PIGLIT_", "WAFFLE_", "GALLIUM_", "MESA_LOADER_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")
