"""The drop-in, against pygraphistry's own engine where that has the feature."""

import gc
import weakref

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import gfqlc
import gfqlc.graphistry
from gfqlc import _loaded

graphistry = pytest.importorskip("graphistry")
n, e_forward, e_reverse, call = graphistry.n, graphistry.e_forward, graphistry.e_reverse, graphistry.call


@pytest.fixture
def g(edges, nodes):
    gfqlc.graphistry.install()
    yield graphistry.edges(edges, "src", "dst").nodes(nodes, "id").bind(point_title="name")
    gfqlc.graphistry.uninstall()


def ids(g, query):
    return g.gfql(query, engine="gfqlc")._nodes["id"].to_list()


@pytest.mark.parametrize(
    "query",
    [
        [n({"id": 1}, name="a"), e_forward({"type": "LIKES"}), n(name="b")],
        [n({"age": graphistry.gt(30)})],
        n({"label__Admin": True}),
        {"late": [n(), e_reverse({"w": graphistry.gt(5)})]},
        [call("get_degrees")],
        "MATCH (a:Admin) RETURN a.name AS name, a.id * 2 AS twice",
    ],
)
def test_the_answer_is_pygraphistrys(g, query):
    query = {name: graphistry.Chain(steps) for name, steps in query.items()} if isinstance(query, dict) else query
    ours, theirs = g.gfql(query, engine="gfqlc"), g.gfql(query, engine="pandas")
    for got, want in (ours._nodes, theirs._nodes), (ours._edges, theirs._edges):
        got, want = (frame.sort_values(list(got.columns[:2])).reset_index(drop=True) for frame in (got, want[got.columns]))
        assert_frame_equal(got, want, check_dtype=False)
    assert set(ours._nodes.columns) == set(theirs._nodes.columns)
    assert (ours._node, ours._source, ours._destination, ours._point_title) == ("id", "src", "dst", "name")


def test_hop(g):
    for options in {}, {"hops": 2, "direction": "reverse"}, {"return_as_wave_front": True}:
        ours, theirs = (g.hop(pd.DataFrame({"id": [2]}), **options, engine=engine) for engine in ("gfqlc", "pandas"))
        assert set(ours._nodes["id"]) == set(theirs._nodes["id"]) and set(ours._edges["w"]) == set(theirs._edges["w"])


def test_a_slice_keeps_labelled_seeds(g):
    step = e_forward({"w": graphistry.lt(7)}, max_hops=2, output_min_hops=2, label_node_hops="hop", label_seeds=True)
    found = g.gfql([n({"id": 1}), step], engine="gfqlc")._nodes
    assert dict(zip(found["id"], found["hop"].fillna(-1))) == {1: 0, 2: -1, 3: 2}


def test_a_list_of_seeds_and_a_graph_without_edges(g, nodes):
    assert ids(g, [n({"id": graphistry.is_in([1, 2, 7]), "name": "Bob"}), e_forward()]) == [3, 2]
    assert ids(graphistry.nodes(nodes, "id"), [n({"name": graphistry.is_in(["Di"])})]) == [9]


def test_rows_follow_the_frames(g):
    rows = g.gfql("MATCH (p) RETURN p LIMIT 3", engine="gfqlc")
    assert list(rows._nodes.columns) == ["p.id", "p.name", "p.age", "p.score", "p.label__Admin"]
    assert rows._nodes["p.id"].tolist() == [3, 1, 2] and rows._nodes["p.age"].dtype == "Int64" and rows._edges.empty
    assert g.gfql("CALL graphistry.degree() RETURN degree", engine="gfqlc")._nodes["degree"].tolist() == [2, 2, 2, 0]
    assert g.gfql("MATCH ()-[r]->() RETURN collect(r.w) AS ws", engine="gfqlc")._nodes["ws"].tolist() == [[5, 6, 7]]


def test_no_answer_is_stale(g, nodes):
    old = [n({"score": graphistry.gt(2)})]
    assert ids(g, old) == [9]
    nodes.loc[10, "score"] = 3.0
    assert ids(g, old) == [3, 9]
    nodes["score"] = [0.0, 0.0, 5.0, 0.0]
    assert ids(g, old) == [2]
    nodes.iloc[1, nodes.columns.get_loc("score")] = 4.0
    assert ids(g, old) == [1, 2]
    nodes.drop(index=11, inplace=True)
    assert ids(g, old) == [2]
    assert ids(g.nodes(nodes.assign(score=9.0)), old) == [3, 2, 9]


def test_no_answer_is_stale_on_polars(g, edges, nodes):
    polars = pytest.importorskip("polars")
    frame = polars.from_pandas(nodes)
    g = g.edges(polars.from_pandas(edges)).nodes(frame)
    assert ids(g, [n({"age": 41})]) == [3]
    frame[1, "age"] = 41
    assert ids(g, [n({"age": 41})]) == [3, 1]


def test_a_graph_is_kept_as_long_as_its_frames(edges, nodes):
    graphs, own = _loaded.LoadedGraphs("auto"), edges.copy()
    graph = weakref.ref(graphs.of(own, nodes, "src", "dst", "id"))
    assert graphs.of(own, nodes, "src", "dst", "id") is graph()
    del own
    gc.collect()
    assert graph() is None


def test_what_has_no_kernel(g, nodes):
    by_pandas = [n(query="age > 40")]
    for refused in (
        lambda: ids(g, by_pandas),
        lambda: g.gfql([n()], policy={"preload": print}, engine="gfqlc"),
        lambda: ids(g.nodes(nodes[1:]), [call("get_degrees")]),
        lambda: ids(g.nodes(pd.concat([nodes, nodes])), [n()]),
    ):
        with pytest.raises(NotImplementedError):
            refused()
    gfqlc.graphistry.install(fallback=True)
    with pytest.warns(gfqlc.graphistry.FallbackWarning) as caught:
        assert ids(g, by_pandas) == ids(g, by_pandas) == [3]
    assert len([w for w in caught if w.category is gfqlc.graphistry.FallbackWarning]) == 1


def test_mistakes_are_pygraphistrys_errors(g):
    from graphistry.compute.exceptions import GFQLSchemaError

    with pytest.raises(GFQLSchemaError):
        ids(g, [n({"name": 1})])
    with pytest.raises(GFQLSchemaError):
        g.gfql([n({"agee": 1})], strict=True, engine="gfqlc")
    with pytest.warns(gfqlc.AbsentNameWarning):
        assert ids(g, [n({"agee": 1})]) == []
