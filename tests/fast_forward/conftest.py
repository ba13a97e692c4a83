import pytest


@pytest.fixture(autouse=True)
def steady_driver(monkeypatch):
    """llvmpipe on one thread, so that nothing but the calls that run can change a pixel."""
    monkeypatch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")
    monkeypatch.setenv("LP_NUM_THREADS", "0")
