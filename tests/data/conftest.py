import pytest

from reproscope.data.reading import read
from reproscope.data.source import ReadOptions


@pytest.fixture
def load(tmp_path):
    """Reads text or bytes as a user's file."""

    def load(content, name="study.txt", **options):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, name, ReadOptions(**options))

    return load
