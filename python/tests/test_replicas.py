import threading

import cluster
import numpy as np
import pandas as pd
import pytest
import seeded

import gfqlc

dd = pytest.importorskip("dask.dataframe")
replicate = pytest.importorskip("gfqlc.dask").replicate

SIZE = "MATCH (n) WITH count(*) AS nodes MATCH ()-->() RETURN nodes, count(*) AS edges"


def test_any_query_is_answered_as_by_one_graph(client, edges, nodes, graph):
    with replicate(client, edges, nodes) as g:
        assert list(g.query(SIZE)) == [(4, 3)]
        chain = [{"type": "Node", "filter_dict": {"id": 1}}, {"type": "Edge", "direction": "forward"}]
        pd.testing.assert_frame_equal(g.submit(chain).result().nodes, graph.query(chain).nodes)
        with pytest.raises(gfqlc.QueryError) as mistake:
            g.query("RETURN x")
        assert (mistake.value.line, mistake.value.column) == (1, 8)
        with pytest.warns(gfqlc.AbsentNameWarning):
            g.query("MATCH (n) RETURN n.height")
        with pytest.raises(gfqlc.QueryTimeoutError):
            g.query(cluster.SLOW, timeout=0.2)
    with pytest.raises(gfqlc.ClosedError):
        g.query(SIZE)
    with pytest.raises(gfqlc.DataError):
        replicate(client, edges, nodes[:1])


def test_calls_are_shared_among_the_workers(client, edges, nodes):
    with replicate(client, dd.from_pandas(edges, npartitions=2), nodes) as g:
        futures = [g.submit("MATCH ({id: $id})-->(b) RETURN count(b)", {"id": 1}) for _ in range(40)]
        assert [rows.scalar() for rows in client.gather(futures)] == [2] * 40
        assert len({worker for workers in client.who_has(futures).values() for worker in workers}) == 2


@pytest.mark.parametrize("pieces", [None, 5])
def test_map_gives_each_sets_rows_or_error_in_order(client, pieces):
    edges, nodes = seeded.graph(5)
    sets = pd.DataFrame({"id": np.resize(nodes["id"], 9001), "by": np.arange(9001) % 97})
    sets["note"] = pd.array([None] * 9000 + ["last"], "string")
    query = "MATCH ({id: $id})-->(b) RETURN b.id / $by AS share, $note AS note ORDER BY b.id"
    want = gfqlc.Graph(edges, nodes).batch(query, sets)
    with replicate(client, edges, nodes) as g:
        got = g.map(query, dd.from_pandas(sets, npartitions=pieces) if pieces else sets)
        assert len(g.map(query, sets[:0])) == 0
    assert want.errors and got.offsets == want.offsets and got.rows.to_arrow() == want.rows.to_arrow()
    assert {i: str(error) for i, error in got.errors.items()} == {i: str(error) for i, error in want.errors.items()}


def test_integers_travel_whole_at_the_edges_of_each_width(client, edges, nodes):
    with replicate(client, edges, nodes) as g:
        for bits in 7, 15, 31, 63:
            for ends in (-(2**bits), 2**bits - 1), (-(2**bits) - (bits < 63), 0), (0, 2**bits - (bits == 63)):
                sets = pd.DataFrame({"x": pd.array([*ends, None], "Int64")})
                got = g.map("RETURN $x AS x, $x / 2 * 2 AS even", sets).rows.to_arrow()
                assert got["x"].to_pylist() == [*ends, None] and str(got["x"].type) == str(got["even"].type) == "int64"


def test_a_call_sees_one_version(client):
    """Each change adds a node with its edge, so a mixture of versions would show."""
    versions, seen, done = [replicate(client, {"src": [0], "dst": [1]})], [], threading.Event()

    def read():
        while not done.is_set():
            seen.append({*versions[-1].map(SIZE + ", $i * 0", {"i": np.arange(5000)}).rows})

    reader = threading.Thread(target=read)
    reader.start()
    for key in range(2, 12):
        versions.append(versions[-1].apply({"src": [0], "dst": [key]}, {"id": [key]}))
    done.set()
    reader.join()
    assert seen and all(len(rows) == 1 and all(nodes == edges + 1 for nodes, edges, _ in rows) for rows in seen)
    assert [list(g.query(SIZE)) for g in (versions[0], versions[-1])] == [[(2, 1)], [(12, 11)]]
    with pytest.raises(gfqlc.DataError):
        versions[-1].apply({"src": [0], "dst": [99]})
    assert list(versions[-1].apply(delete_nodes={"id": [5]}).query(SIZE)) == [(11, 10)]


def test_a_worker_that_joins_later_gets_the_graph(client, edges, nodes, tmp_path):
    with replicate(client, edges, nodes) as first:
        first.save(tmp_path / "people.graph")
    g = replicate(client, tmp_path / "people.graph").apply(delete_nodes={"id": [9]}).apply({"src": [3], "dst": [1]})
    cluster.kill(client, *client.nthreads())
    assert list(g.query(SIZE)) == [(3, 4)]

    gfqlc.Graph(edges[:1], nodes).save(tmp_path / "people.graph")
    cluster.kill(client, *client.nthreads())
    with pytest.raises(gfqlc.LostError, match="replica of worker .* no longer the file"):
        g.query(SIZE)
    with pytest.raises(gfqlc.FileError):
        replicate(client, tmp_path / "none.graph")
