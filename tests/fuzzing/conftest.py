import pytest

from tests.conftest import write_files


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Writes one file into a folder that all examples share. Half a surrogate pair becomes bytes that are no UTF-8."""
    folder = tmp_path_factory.mktemp("fuzzing")
    return lambda name, text: write_files(folder, {name: text.encode(errors="surrogatepass")})[name]
