import pytest

from servers import running_server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    data_dir = tmp_path_factory.mktemp("data")
    state_dir = tmp_path_factory.mktemp("state")
    with running_server(state_dir, "--workers", "2", "--data-dir", data_dir) as started:
        yield started
