"""The drop-in's answers where pygraphistry has ways of its own. The values are those of its pandas engine."""

import pandas as pd
import pytest

import gfqlc.graphistry

graphistry = pytest.importorskip("graphistry")
n, e_forward, call = graphistry.n, graphistry.e_forward, graphistry.call

EDGES = pd.DataFrame(
    {"w": [1, 2, 3, 4], "from": [0, 1, 2, 2], "to": [1, 2, 0, 3], "edge_id": list("pqrs"), "type": "R"}, [5, 6, 7, 8]
)


@pytest.fixture(autouse=True)
def installed():
    gfqlc.graphistry.install()
    yield
    gfqlc.graphistry.uninstall()


def plotter(**columns):
    nodes = pd.DataFrame({"name": list("abcd"), "id": range(4), **columns}).set_axis([10, 11, 12, 13])
    return graphistry.nodes(nodes, "id").edges(EDGES, "from", "to")


def rows(g, query):
    return g.gfql(query, engine="gfqlc")._nodes


def cells(g, query):
    return rows(g, query).to_dict("list")


def step(function, **params):
    return {"type": "Call", "function": function, "params": params}


def test_only_a_shortcut_keeps_the_index_and_the_order_of_columns():
    g = plotter()
    short = g.gfql([n({"id": 1}, name="a"), e_forward(name="r"), n()], engine="gfqlc")
    assert (list(short._nodes), list(short._nodes.index), list(short._edges.index)) == (["name", "id", "a"], [11, 12], [6])
    long = g.gfql([n({"id": 1}, name="a"), e_forward(hops=2, name="r", label_node_hops="hop", label_seeds=True)], engine="gfqlc")
    assert (list(long._nodes), list(long._edges)) == (["id", "hop", "a", "name"], ["r", *EDGES])
    assert (list(long._nodes.index), list(long._edges.index), long._nodes["hop"].dtype) == ([0, 1, 2, 3], [0, 1, 2], "Int64")
    long._nodes.loc[0, ["id", "a"]] = 7, True  # a result can be changed, and shares nothing
    assert g._nodes["id"].tolist() == [0, 1, 2, 3]
    counted = g.gfql([call("get_degrees")], engine="gfqlc")
    assert (counted._nodes["degree"].dtype, counted._nodes.index[0], counted._edges.index[0]) == ("int32", 0, 5)


def test_bindings_may_be_lists_and_the_last_to_run_decides():
    g = plotter()
    bindings = {"walk": [n({"id": 1}), e_forward(hops=2)], "one": graphistry.ref("few", []), "few": [n({"id": 2})]}
    assert list(rows(g, bindings).index) == [12]
    assert list(g.gfql(bindings, output="walk", engine="gfqlc")._nodes.index) == [0, 1, 2, 3]


def test_degrees_are_as_narrow_on_polars():
    polars = pytest.importorskip("polars")
    g = graphistry.edges(polars.from_pandas(EDGES), "from", "to")
    assert rows(g, [call("get_indegrees")]).schema == {"id": polars.Int64, "degree_in": polars.Int32}


def test_elements_have_the_fields_and_the_text_that_pygraphistry_gives():
    g = plotter(x=[2.0, None, 1e-7, 0.5], type="P")
    assert list(rows(g, "MATCH ()-[r]->() RETURN r")) == ["r.w", "r.from", "r.to", "r.type"]
    assert list(rows(g.bind(edge="edge_id"), "MATCH ()-[r]->() RETURN r"))[:2] == ["r.edge_id", "r.w"]
    assert cells(g, "MATCH (p) WHERE p.id IN [0, 2] RETURN labels(p) AS l, keys(p) AS k, properties(p) AS m, [p] AS ps") == {
        "l": ["['P']"] * 2,
        "k": [["id", "name", "x"]] * 2,
        "m": ["{id: 0, name: 'a', x: 2}", "{id: 2, name: 'c', x: 0.0000001}"],
        "ps": [["(:P {id: 0, name: 'a', x: 2})"], ["(:P {id: 2, name: 'c', x: 0.0000001})"]],
    }
    match = [n({"id": 0}, name="a"), e_forward(name="r"), n(name="b")]
    assert cells(g, [*match, step("rows"), step("select", items=[["r", "r"]])]) == {"r": ["[:R {w: 1}]"]}
    attached = ["a", "r.w", "r.edge_id", "r.type", "b", "a.name", "a.id"]
    assert list(rows(plotter(), [*match, step("rows", attach_prop_aliases=["a"])])) == attached
    assert cells(graphistry.edges(pd.DataFrame({"s": [1], "d": [2]}), "s", "d"), "MATCH ()-[r]->() RETURN r") == {"r": ["[]"]}


def test_rows_have_the_dtypes_of_their_columns():
    days = pd.to_datetime(["2025-01-01"] * 4)
    columns = {
        "naive": days,
        "utc": days.tz_localize("UTC"),
        "coded": pd.Categorical(days),
        "bucket": pd.cut([1, 5, 9, float("nan")], 2),
        "count": pd.array([1, None, 3, 4], "Int32"),
        "wait": pd.to_timedelta([1, 2, None, 4], unit="s").as_unit("s"),
    }
    g = plotter(**columns)
    found = rows(g, "MATCH (p) RETURN " + ", ".join(f"p.{name} AS x_{name}" for name in columns))
    pd.testing.assert_frame_equal(found, pd.DataFrame(columns).add_prefix("x_"))
    totals = rows(g, "MATCH (p) RETURN sum(p.count) AS s, avg(p.count) AS a, max(p.wait) AS w, min(p.naive) AS t, count(*) AS c")
    assert list(totals.dtypes) == ["Int64", "Float64", "timedelta64[s]", days.dtype, "int64"]


def test_a_boolean_equals_a_number_and_a_null_cell_joins_a_list():
    g = plotter(flag=[True, False, True, False], tags=[[1], [], None, [2]], x=pd.array([None, None, 1, 5], "Int64"))
    tests = "p.flag = 1 AS a, p.id IN [true] AS b, p.flag > 0 AS c, CASE p.flag WHEN 1 THEN 1 ELSE 0 END AS d, p.tags + p.x AS e"
    assert cells(g, f"MATCH (p) RETURN {tests}") == {
        "a": [True, False, True, False],
        "b": [False, True, False, False],
        "c": [None] * 4,
        "d": [0] * 4,
        "e": [[1, None], [None], None, [2, 5]],
    }
    assert cells(g, [n({"flag": graphistry.gt(0), "id": graphistry.is_in([2, "a"])})])["id"] == [2]


@pytest.mark.parametrize("pattern, lengths", [("-[*]->", [0] * 4), ("-[*1..3]->", [3, 3, 3, 1]), ("-[*1..]-", [1])])
def test_the_shortest_path_from_a_node_to_itself(pattern, lengths):
    g = plotter().edges(pd.DataFrame({"from": [0, 1, 2, 3], "to": [1, 2, 0, 3]}))
    assert cells(g, f"MATCH (a), (b {{id: a.id}}) MATCH p = shortestPath((a){pattern}(b)) RETURN length(p) AS l")["l"] == lengths


@pytest.mark.parametrize(
    "column",
    [
        ["[2]", "[10]", "[1, 2]", None],
        ["10:00+01:00", "09:30Z", None, None],
        ["date({year: 1910})", "date({year: 980})", None, None],
        pd.Categorical(list("lmhl"), list("lmh")),
    ],
)
def test_an_order_that_is_not_that_of_the_text_is_refused(column):
    g = plotter(x=column)
    for query in "MATCH (p) WITH p, p.x AS x ORDER BY x RETURN p.id", "MATCH (p) WHERE p.x < 'm' RETURN p.id":
        with pytest.raises(NotImplementedError, match="`x`"):
            rows(g, query)
    assert cells(g, "MATCH (p) RETURN count(p.x) > 1 AS some") == {"some": [True]}


def test_text_that_only_starts_like_a_list_or_has_one_zone_is_sorted():
    for column in ["[b]", "a", "[a]", "b"], ["10:00Z", "09:30Z", "11:00Z", "00:00Z"], pd.Categorical(list("bcab")):
        assert cells(plotter(x=column), "MATCH (p) RETURN p.x AS x ORDER BY x")["x"] == sorted(column)


def test_what_would_have_another_answer_is_refused():
    g, pruning = plotter(x=["date({year: 1910})"] * 4), e_forward()
    pruning.prune_to_endpoints = True
    for graph, query in [
        (g, "MATCH (p) RETURN p.x"),
        (g, "RETURN properties({a: 1})"),
        (g, "RETURN datetime('1818-07-21T21:40[Europe/Stockholm]')"),
        (g, {"walk": graphistry.Chain([n(), pruning, n()])}),
        (g, [n(), e_forward(name="from"), n()]),
        (g, [n(), e_forward(max_hops=3, output_min_hops=2), e_forward()]),
        (graphistry.edges(pd.DataFrame({"s": [1, None], "d": [2, 1]}), "s", "d"), [n()]),
    ]:
        with pytest.raises(NotImplementedError):
            rows(graph, query)


def test_what_pygraphistry_accepts_is_no_mere_mistake(monkeypatch):
    from graphistry.compute.exceptions import GFQLTypeError

    g, query = plotter(), "MATCH (p) RETURN head(p.name)"
    monkeypatch.setattr(type(g), "gfql_validate", lambda *_, **__: {}, raising=False)
    with pytest.raises(NotImplementedError, match="head"):
        rows(g, query)
    monkeypatch.setattr(type(g), "gfql_validate", lambda *_, **__: 1 / 0)
    with pytest.raises(GFQLTypeError) as caught:
        rows(g, query)
    assert not isinstance(caught.value, NotImplementedError)


def test_a_row_that_is_listed_twice_is_one_node_on_a_walk():
    g = plotter()
    twice = g.nodes(pd.concat([g._nodes, g._nodes[1:2]]))
    assert cells(twice, [n({"id": 0}), e_forward(hops=2)])["id"] == [0, 1, 2]
    assert cells(twice, "MATCH ()-->() RETURN count(*) AS c") == {"c": [4]}
    for graph, query in (twice, [n()]), (g.nodes(g._nodes.assign(id=[0, 1, 1, 2])), [e_forward()]):
        with pytest.raises(NotImplementedError):
            rows(graph, query)


def test_rows_come_with_empty_edges_and_no_steps_change_nothing():
    lone = graphistry.nodes(plotter()._nodes, "id")
    assert lone.gfql("MATCH (p) RETURN p.id", engine="gfqlc")._edges.empty
    assert graphistry.edges(EDGES, "from", "to").gfql([], engine="gfqlc")._nodes is None
    assert cells(plotter().edges(EDGES[::-1]), "MATCH ()-[r]->() RETURN r.w AS w") == {"w": [4, 3, 2, 1]}


@pytest.mark.parametrize(
    "value, want",
    [
        ("sum(r)", [3.0]),
        ("count(r)", [3]),
        ("max(r)", [1.0]),
        ("coalesce(r, 5.0)", [5.0, 1.0, 1.0, 1.0]),
        ("r > 0", [None, True, True, True]),
    ],
)
def test_a_computed_nan_is_null(value, want):
    g = plotter(x=[0.0, 2.0, 4.0, 8.0])
    assert rows(g, f"MATCH (a) WITH a.x / a.x AS r RETURN {value} AS v")["v"].tolist() == want


def test_a_nan_inside_a_comparison_is_a_number():
    query = "MATCH (a {id: 1}) RETURN a.x % 0.0 > 1 AS more, a.x % 0.0 IS NULL AS absent"
    assert rows(plotter(x=1.0), query).values.tolist() == [[False, True]]


def test_a_wave_front_without_seeds_leaves_no_node_out():
    g = graphistry.edges(pd.DataFrame({"s": [1, 2], "d": [2, 3]}), "s", "d")
    assert sorted(g.hop(return_as_wave_front=True, engine="gfqlc")._nodes["id"]) == [1, 2, 3]


def test_a_plottable_as_a_binding_is_refused():
    with pytest.raises(NotImplementedError, match="a Plottable as a binding"):
        plotter().gfql({"other": plotter(), "all": graphistry.ref("other", [n()])}, engine="gfqlc")
