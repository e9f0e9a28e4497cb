import pytest

from biascheck.sources import delimited, text_file


@pytest.fixture
def block_size(monkeypatch):
    """Makes blocks so small that a few rows cross every kind of boundary."""

    def shrink(size):
        monkeypatch.setattr(text_file, "BLOCK_BYTES", size)
        monkeypatch.setattr(delimited, "FOOTER_BYTES", 0)

    return shrink
