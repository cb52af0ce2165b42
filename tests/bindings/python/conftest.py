import contextlib
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import Scene  # noqa: E402


def pytest_configure(config):
    # This also catches exceptions in finalisers and threads, and coroutines that nobody awaited.
    config.addinivalue_line("filterwarnings", "error")


@pytest.fixture
def scene(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Scene(tmp_path, stack)
