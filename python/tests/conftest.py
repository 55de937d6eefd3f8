import pandas as pd
import pytest

import gfqlc


@pytest.fixture
def nodes():
    columns = {
        "name": ["Cy", "Ada", "Bob", "Di"],
        "id": [3, 1, 2, 9],
        "age": pd.array([41, 36, None, 25], "Int64"),
        "label__Admin": [False, True, False, True],
        "score": [0.5, float("nan"), 1.5, 2.5],
    }
    return pd.DataFrame(columns, index=[10, 11, 12, 13])


@pytest.fixture
def edges():
    return pd.DataFrame({"src": [2, 1, 1], "dst": [3, 2, 3], "type": ["LIKES", "KNOWS", "LIKES"], "w": [5, 6, 7]}, [7, 8, 9])


@pytest.fixture
def graph(edges, nodes):
    with gfqlc.Graph(edges, nodes) as g:
        yield g


@pytest.fixture(scope="module")
def client():
    import cluster

    with cluster.started() as client:
        yield client
