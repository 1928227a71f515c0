import os

import pytest

from harness import ROOT, Rig


def pytest_collection_modifyitems(items):
    """Slow tests start first, so that no run ends with one of them running alone."""
    items.sort(key=lambda item: item.get_closest_marker("slow") is None)


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """The checkout's binary and package, and no hub but the test's own."""
    binary = os.environ.get("TUTELA_BIN", ROOT / "target/debug/tutela")
    monkeypatch.setenv("TUTELA_BIN", str(ROOT / binary))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "crates/tutela/python"))
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.delenv("TUTELA_BUS", raising=False)
    monkeypatch.delenv("TUTELA_HUB", raising=False)
    monkeypatch.delenv("TUTELA_TOKEN", raising=False)


@pytest.fixture
def rig(environment, tmp_path):
    rig = Rig(tmp_path)
    yield rig
    rig.close()
