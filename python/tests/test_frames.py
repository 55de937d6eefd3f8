"""What goes into a graph, and what comes back."""

import datetime
import decimal
import pickle
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import gfqlc

FROM_ADA = "CHAIN n({id: 1}, name='a'), e_forward({w: gt(5)}, name='e')"


def test_a_subgraph_keeps_order_index_dtypes_and_what_cannot_be_loaded(edges, nodes):
    nodes = nodes.assign(thing=[object() for _ in range(4)], kind=pd.Categorical(list("xyxy")))
    g = gfqlc.Graph(edges, nodes)
    found = g.query(FROM_ADA)
    assert_frame_equal(found.nodes, nodes[:3].assign(a=[False, True, False]))
    assert_frame_equal(found.edges, edges[1:].assign(e=True))
    assert list(g.query("MATCH (n {kind: 'y'}) RETURN n.id ORDER BY n.id")) == [(1,), (9,)]
    with pytest.raises(gfqlc.UnsupportedError, match="`thing`"):
        g.query("MATCH (n) RETURN n.thing")


def test_a_large_subgraph_is_in_the_order_of_the_frames():
    random = np.random.default_rng(0)
    nodes = pd.DataFrame({"id": random.permutation(3000), "text": "x", "any": np.arange(3000).astype(object)})
    edges = pd.DataFrame({"src": random.integers(3000, size=200_000), "dst": random.integers(3000, size=200_000), "t": "y"})
    found = gfqlc.Graph(edges, nodes).query("CHAIN filter_edges_by_dict({src: gt(500)}), get_indegrees()")
    kept = edges[edges.src > 500]
    assert_frame_equal(found.edges, kept)
    assert_frame_equal(found.nodes, nodes.assign(degree_in=np.bincount(kept.dst, minlength=3000)[nodes.id]))


@pytest.mark.parametrize("library", ["polars", "pyarrow", "dict"])
def test_answers_are_of_the_callers_library(edges, nodes, library):
    convert = {"pyarrow": pa.table, "dict": lambda t: {name: t[name].to_numpy() for name in t.column_names}}.get(library)
    convert = convert or pytest.importorskip("polars").from_arrow
    given = [convert(pa.Table.from_pandas(frame, preserve_index=False)) for frame in (edges, nodes)]
    g = gfqlc.Graph(*given)
    found, kind = g.query(FROM_ADA), pa.Table if library == "dict" else type(given[0])
    assert type(found.nodes) is kind and type(g.query("RETURN 1").to_frame()) is kind
    assert pa.table(found.nodes).select(["name", "a"]).to_pydict() == {"name": ["Cy", "Ada", "Bob"], "a": [False, True, False]}
    assert list(g.query("MATCH (n) WHERE n.score IS NULL RETURN n.id")) == [(1,)]


def test_without_nodes_they_are_the_endpoints():
    g = gfqlc.Graph(pd.DataFrame({"a": ["y", "x"], "b": ["z", "y"]}), source="a", destination="b")
    assert g.query([]).nodes["id"].tolist() == ["y", "x", "z"]
    assert list(g.query("MATCH ()-[r {a: 'x'}]->(n) RETURN n.id, r.b")) == [("y", "y")]


def test_a_column_is_loaded_when_it_is_first_read(graph):
    assert graph.describe()["loaded"] == {"nodes": ["id"], "edges": []}
    assert graph.query("MATCH (n {name: 'Cy'}) RETURN n").to_pandas()["n.age"].tolist() == [41]
    assert graph.describe()["loaded"] == {"nodes": ["name", "id"], "edges": []}


def test_a_change_to_a_frame_does_not_reach_the_graph(graph, nodes):
    nodes.loc[10, "score"] = 100.0
    assert graph.query("MATCH (n) RETURN max(n.score)").scalar() == 2.5


def test_labels_and_types_are_columns(graph):
    rows = graph.query("MATCH (a:Admin)-[r:LIKES]->(b) RETURN labels(a), type(r), properties(r), [r] AS rs, r, b.age")
    assert rows.columns == ["labels(a)", "type(r)", "properties(r)", "rs", "r.src", "r.dst", "r.type", "r.w", "b.age"]
    ((labels, kind, properties, listed, *rest),) = rows
    assert (labels, kind, properties, rest) == (["Admin"], "LIKES", {"w": 7}, [1, 3, "LIKES", 7, 41])
    assert "$row" not in str(listed)


def test_an_unknown_name_is_null_with_a_warning(graph):
    with pytest.warns(gfqlc.AbsentNameWarning, match="`agee`") as caught:
        assert graph.query("MATCH (n) RETURN count(n.agee)").scalar() == 0
    assert caught[0].filename == __file__
    with pytest.raises(gfqlc.QueryError, match="compare"):
        graph.query("CHAIN n({name: 1})")


def test_types_come_back_as_they_went_in(edges):
    columns = {
        "small": np.array([1, 2, 3], "int8"),
        "single": np.array([0.1, 0.2, 0.3], "float32"),
        "naive": pd.to_datetime(["2025-01-01 01:00:00.000000001"] * 3),
        "zoned": pd.to_datetime(["2025-01-01 09:00"] * 3).tz_localize("Asia/Tokyo"),
        "day": [datetime.date(2025, 1, day) for day in (1, 2, 3)],
        "price": [decimal.Decimal("1.25")] * 3,
        "tags": [["a"], [], ["b", None]],
        "wait": pd.to_timedelta([1, 90061, None], unit="s").as_unit("us"),
        "big": pd.array([2**53 + 1, None, 0], "Int64"),
        "mixed": [1, "two", None],
    }
    nodes = pd.DataFrame({"id": [1, 2, 3], **columns})
    g = gfqlc.Graph(edges, nodes)
    rows = g.query(f"MATCH (n) RETURN {', '.join(f'n.{name} AS {name}' for name in columns)} ORDER BY n.id")
    assert_frame_equal(rows.to_pandas(), nodes.drop(columns="id"))
    for value in 0.2, 0.3:
        text = f"MATCH (n) WHERE n.single = {value} AND n.single IN [$x] AND n.single >= $x RETURN count(*)"
        assert g.query(text, {"x": value}).scalar() == 1


def test_no_value_is_changed_on_the_way(edges):
    odd = {"month": pd.period_range("2020", periods=3, freq="M"), "broken": pd.Series(["\ud800", "", ""], dtype=object)}
    g = gfqlc.Graph(edges, pd.DataFrame({"id": [1, 2, 3], "big": 2**53 + 1, **odd}))
    for name in odd:
        with pytest.raises(gfqlc.UnsupportedError, match=name):
            g.query(f"MATCH (n) RETURN n.{name}")
    rows = g.query(
        "MATCH (a) OPTIONAL MATCH (a)-[{w: 5}]->(b) RETURN b, $wait AS wait", {"wait": pd.Timedelta(-1500)}
    ).to_pandas()
    assert rows["b.big"].dropna().tolist() == [2**53 + 1] and rows["wait"][0] == pd.Timedelta(-1500)


def test_objects_keep_their_values(edges):
    columns = {
        "ragged": [{"a": 1}, {"b": "x"}, None],
        "deep": [[{"k": [None]}], [{"k": []}], []],
        "when": [datetime.date(2025, 1, 2), datetime.datetime(2025, 1, 2, 5), None],
        "token": [uuid.UUID(int=i) for i in range(3)],
    }
    g = gfqlc.Graph(edges, pd.DataFrame({"id": [1, 2, 3], "huge": [2**70, 0, 1], **columns}))
    found = g.query(f"MATCH (n) RETURN {', '.join(f'n.{name} AS {name}' for name in columns)} ORDER BY n.id").to_pandas()
    assert found.to_dict("list") == columns | {"when": ["2025-01-02", "2025-01-02T05:00Z", None]}
    with pytest.raises(gfqlc.UnsupportedError, match="`huge`"):
        g.query("MATCH (n) RETURN n.huge")


def test_times_without_a_zone_come_back_without_one(edges):
    days = pd.to_datetime(["2025-01-01"] * 3)
    g = gfqlc.Graph(
        edges, pd.DataFrame({"id": [1, 2, 3], "naive": days, "coded": pd.Categorical(days), "utc": days.tz_localize("UTC")})
    )
    (row,) = g.query("MATCH (n) RETURN min(n.naive + duration('P1D')), max(n.coded), max(n.utc)")
    assert [time.tzinfo is None for time in row] == [True, True, False]


def test_numbers_as_names_and_as_labels():
    g = gfqlc.Graph(pd.DataFrame([[1, 2]]), pd.DataFrame({0: [1, 2], "label__A": [0, 1]}), source=0, destination=1, node=0)
    assert g.query("CHAIN n(), e(), n({label__A: true}, name='a')").nodes.to_dict("list") == {
        0: [1, 2],
        "label__A": [0, 1],
        "a": [False, True],
    }
    assert list(g.query("MATCH (n:A) RETURN n.`0`")) == [(2,)]


def test_polars_in_chunks_with_types_that_arrow_lacks():
    polars = pytest.importorskip("polars")
    part = polars.DataFrame({"src": [1], "dst": [2], "w": polars.Series([3], dtype=polars.Int128)})
    g = gfqlc.Graph(polars.concat([part, part[:0], part], rechunk=False))
    assert g.query("MATCH ()-[r]->() RETURN sum(r.w)").scalar() == 6 and g.query("CHAIN e()").edges.schema == part.schema


def test_a_boolean_tensor_goes_through_the_host():
    class OnGpu:
        dtype = np.dtype(bool)

        def __dlpack_device__(self):
            return 2, 0

        def get(self):
            return np.array([False, True])

    assert gfqlc.Graph({"src": [1, 2], "dst": [2, 3], "b": OnGpu()}).query("MATCH (a)-[{b: true}]->() RETURN a.id").scalar() == 2


def test_comparisons_convert_as_pandas_does(edges):
    days = ["2025-01-01", "2025-02-01", "2025-03-01"]
    g = gfqlc.Graph(edges, pd.DataFrame({"id": [1, 2, 3], "text": days, "at": pd.to_datetime(days), "flag": [True, False, True]}))
    tests = [
        "n.at > '2025-01-15T00:00:00Z'",
        "n.at > localdatetime('2025-01-15T00:00')",
        "n.at IN ['2025-02-01', '2025-03-01']",
        "n.text > date('2025-01-15')",
        "n.text IN [date('2025-02-01')]",
        "n.flag",
        "n.text CONTAINS 3",
    ]
    counts = ", ".join(f"sum({test})" for test in tests)
    assert list(g.query(f"MATCH (n) RETURN {counts}")) == [(2, 2, 2, 2, 1, 2, 1)]
    assert g.query("RETURN datetime('2020-01-02T05:00+05:00') = datetime('2020-01-02T00:00Z')").scalar() is True


def test_parameters_take_the_values_of_python(graph):
    values = [None, True, 2**63 - 1, float("inf"), "é\0", b"\xff\\", decimal.Decimal("1.50"), datetime.date(2025, 1, 2), [1, 2]]
    values += [datetime.time(9, 30), datetime.datetime(2025, 1, 2, 3, tzinfo=datetime.timezone.utc), {"$x": 1}]
    text = "RETURN " + ", ".join(f"$p{i}" for i in range(len(values)))
    assert list(graph.query(text, {f"p{i}": value for i, value in enumerate(values)})) == [tuple(values)]
    assert graph.query("RETURN size($ids) + $n", {"ids": np.arange(5), "n": np.int32(1)}).scalar() == 6
    assert graph.query("RETURN $d = duration('PT-1.5S')", {"d": datetime.timedelta(seconds=-1.5)}).scalar() is True


def test_endpoints_may_be_floats_for_the_sake_of_a_null(nodes):
    edges = pd.DataFrame({"src": [1, None, 1.5], "dst": [2, 2, 2]})
    g = gfqlc.Graph(edges, nodes, dangling="skip")
    assert g.describe()["skipped"] == 2 and g.query("CHAIN e()").edges.index.tolist() == [0]
    with pytest.raises(gfqlc.DataError) as caught:
        gfqlc.Graph(edges, nodes)
    assert caught.value.code == "dangling"


def test_frames_that_make_no_graph(edges, nodes):
    with pytest.raises(gfqlc.DataError, match="duplicate key 1"):
        gfqlc.Graph(edges, nodes.assign(id=[1, 1, 2, 3]))
    with pytest.raises(gfqlc.ArgumentError, match="no column `from`"):
        gfqlc.Graph(edges, nodes, source="from")
    with pytest.raises(TypeError, match="list"):
        gfqlc.Graph([(1, 2)])
    with pytest.raises(TypeError, match="to_frame"):
        gfqlc.Graph(edges["src"])
    for given in ({"src": [(1, 2)], "dst": [(2, 3)]},), (edges, {"id": [1, "a"]}):
        with pytest.raises(gfqlc.UnsupportedError, match="make them all strings"):
            gfqlc.Graph(*given)
    assert gfqlc.Graph(edges[:0], nodes[:0]).query("MATCH (n) RETURN count(*)").scalar() == 0


def test_changing_saving_and_opening(graph, tmp_path):
    changed = graph.apply(
        {"src": [9], "dst": [4], "w": [8]},
        {"id": [4], "name": ["Eve"]},
        delete_nodes={"id": [2]},
        delete_edges={"src": [], "dst": []},
    )
    changed.save(tmp_path / "g")
    whole = gfqlc.Graph.open(tmp_path / "g").query("CHAIN e(name='e')")
    assert whole.edges.to_pydict() == {"src": [1, 9], "dst": [3, 4], "type": ["LIKES", None], "w": [7, 8], "e": [True, True]}
    assert whole.nodes["name"].to_pylist() == ["Cy", "Ada", "Di", "Eve"]
    assert changed.query("MATCH (n {id: 4}) RETURN n").to_frame()["n.name"].tolist() == ["Eve"]
    assert graph.query("MATCH ()-->() RETURN count(*)").scalar() == 3
    with pytest.raises(gfqlc.ArgumentError, match="`colour`"):
        graph.apply(nodes={"id": [5], "colour": ["red"]})
    with pytest.raises(gfqlc.FileError):
        gfqlc.Graph.open(tmp_path / "none")


def test_results_outlive_their_graph_and_can_be_pickled(graph, edges):
    rows, found = graph.query("MATCH (n {id: 1}) RETURN n, '<b>' AS text"), graph.query(FROM_ADA)
    graph.close()
    assert list(pickle.loads(pickle.dumps(rows))) == [("Ada", 1, 36, True, None, "<b>")]
    assert_frame_equal(pickle.loads(pickle.dumps(found)).edges, edges[1:].assign(e=True))
    assert "<td>&lt;b&gt;</td>" in rows._repr_html_() and "<td>Ada</td>" in found._repr_html_() and "'Ada'" in repr(rows)


def test_intervals_are_timedeltas_inside_lists_too():
    waits = pd.to_timedelta([1, 2], unit="D")
    g = gfqlc.Graph(pd.DataFrame({"src": [1, 1], "dst": [2, 3], "wait": waits}))
    query = "MATCH ()-[r]->() WITH r ORDER BY r.wait RETURN collect(r.wait), [[duration('P1DT1S')]], [duration('P1M')]"
    assert list(g.query(query)) == [(list(waits), [[datetime.timedelta(days=1, seconds=1)]], ["P1M"])]
