from contextlib import closing

import pytest

from sta_explorer.service.runs import Runs


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    with closing(Runs(tmp_path_factory.mktemp("state"))) as service:
        yield service
