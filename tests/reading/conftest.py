import pytest

from litbrief.errors import InvalidArgument
from litbrief.reading import read


@pytest.fixture
def items(tmp_path):
    """Reads text or bytes as a file with the given name, which is stored under another."""

    def reader(content, filename, **options):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read(path, filename, **options))

    return reader


@pytest.fixture
def refusal(items):
    def refused(content, filename, **options):
        with pytest.raises(InvalidArgument) as caught:
            items(content, filename, **options)
        assert filename not in str(caught.value)
        return caught.value

    return refused
