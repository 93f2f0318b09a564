import os

import numpy as np
import pandas as pd
import pytest

from sta_explorer.tables.encoders.meaning.models import download_model, locate_model
from sta_explorer.tables.errors import InputError

from servers import running_server


@pytest.fixture(scope="session", autouse=True)
def _scratch_state(tmp_path_factory):
    """Commands and Python cache pictures' features in the state folder: never in the real one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STA_STATE_DIR", str(tmp_path_factory.mktemp("usual-state")))
        yield


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("state"), "--workers", "2") as started:
        yield started


@pytest.fixture(autouse=True)
def _leave_the_server_idle(request):
    """Explore queues a dozen maps behind each run, which would train through the next tests."""
    server = request.getfixturevalue("server") if "server" in request.fixturenames else None
    yield
    if server:
        server.drop_unfinished_runs()


@pytest.fixture(scope="session")
def garden(server, plants):
    """The data name of `plants` on `server`."""
    return server.upload("garden.csv", plants.read_bytes())


@pytest.fixture(scope="session")
def text_model():
    """The folder of the real sentence encoder, which is downloaded once."""
    try:
        download_model()
    except InputError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    return locate_model()[0]


@pytest.fixture(scope="session")
def remarks(tmp_path_factory):
    """Three topics, in sentences that share few words."""
    topics = {
        "theft": "My purse was stolen|A thief grabbed the handbag|We were robbed|I got mugged",
        "weather": "It is raining hard|A storm is coming|Heavy snow fell|Dark clouds and thunder",
        "cooking": "Fry the onions|Bake some bread|Simmer the soup|Roast a chicken with garlic",
    }
    rows = [
        (f"{sentence} {when}", topic)
        for topic, sentences in topics.items()
        for sentence in sentences.split("|")
        for when in ("today", "again", "at noon", "on Monday", "this evening")
    ]
    path = tmp_path_factory.mktemp("tables") / "remarks.csv"
    pd.DataFrame(rows, columns=["text", "class"]).to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def plants(tmp_path_factory):
    """A small untidy table, with markup and formulas where a person's text can be."""
    random = np.random.default_rng(0)
    kind = np.repeat([0, 1, 2], [60, 40, 20])
    table = pd.DataFrame(
        {
            "id": [f"{number:03}" for number in range(120)],
            "<b>x</b>": (kind * 4 + random.normal(size=120)).round(2),
            "=1+1": (10 - kind * 3 + random.normal(size=120)).round(2).astype(object),
            "soil": random.choice(["clay", "sand", "{=2+2}"], 120),
            "batch": np.arange(120) % 8,
            "yield": random.uniform(0, 100, 120).round(1),
            "class": np.array(["<i>fern</i>", "=SUM(A1)", "$a$ moss"])[kind],
        }
    )
    table.loc[5, "<b>x</b>"] = np.nan
    table.loc[6, "=1+1"] = "about 3"
    path = tmp_path_factory.mktemp("tables") / "my plants.csv"
    table.to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def cells():
    """90 cells of three types, each with one marker among 120 sparse genes."""
    import anndata
    from scipy import sparse

    random, kind = np.random.default_rng(0), np.arange(90) % 3
    counts = random.poisson(0.1 + 9 * (np.arange(120) == kind[:, None])).astype(np.float32)
    names = ["CD19", "CD3E", "NKG7", *(f"gene{number}" for number in range(117))]
    types = pd.Categorical.from_codes(kind, pd.Index(["B", "T", "NK"], dtype=object))
    obs = pd.DataFrame({"cell_type": types, "depth": random.random(90)})
    return anndata.AnnData(
        sparse.csr_matrix(counts),
        obs.set_axis(pd.Index([f"c{number}" for number in range(90)], dtype=object)),
        pd.DataFrame(index=pd.Index(names, dtype=object)),
        obsm={"X_pca": counts[:, :5] + random.normal(size=(90, 5))},
        layers={"log": sparse.csc_matrix(np.log1p(counts))},
    )


@pytest.fixture(scope="session")
def cells_file(cells, tmp_path_factory):
    path = tmp_path_factory.mktemp("cells") / "cells.h5ad"
    cells.write_h5ad(path)
    return path
