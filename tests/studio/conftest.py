import json
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from studio_client import BUILD, Studio


@pytest.fixture
def start(tmp_path: Path) -> Iterator[Callable[..., Studio]]:
    """Starts a studio on a patch: its text, or its contents."""
    if not (BUILD / "share" / "heddle" / "studio").exists():
        pytest.skip("this build has no page for the studio")
    started: list[Studio] = []

    def start_one(patch: str | dict, device: str = "cpu", *options: str) -> Studio:
        file = tmp_path / "patch.json"
        file.write_text(patch if isinstance(patch, str) else json.dumps({"heddle": 1, **patch}))
        started.append(Studio(file, device, *options))
        return started[-1]

    yield start_one
    assert [studio.stop() for studio in started] == [0] * len(started)
