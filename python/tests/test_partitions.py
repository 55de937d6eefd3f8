import json
import random
import time
import uuid
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import seeded

import gfqlc

dd = pytest.importorskip("dask.dataframe")
partition = pytest.importorskip("gfqlc.dask").partition

CHAINS = Path(__file__).parents[3] / "shared/suites/chains"
COUNTS = [1, 2, 5]


def spread(frame, pieces=3):
    return dd.from_pandas(frame, npartitions=pieces, sort=False)


@pytest.mark.parametrize("text_keys", [False, True])
def test_random_queries_give_the_single_graphs_answers(client, text_keys):
    edges, nodes = seeded.graph(1, text_keys=text_keys)
    single, draw = gfqlc.Graph(edges, nodes), random.Random(text_keys)
    graphs = [partition(client, edges, nodes, npartitions=count) for count in COUNTS]
    telling = 0
    for _ in range(30):
        text, params = seeded.query(draw, nodes)
        futures, want = [g.submit(text, params) for g in graphs], single.query(text, params)
        for future in futures:
            seeded.assert_same(future.result(), want)
        telling += len(want.edges if isinstance(want, gfqlc.Subgraph) else want) > 1
    assert telling > 15


def starts_from_everything(steps):
    """Reports whether the first step of a chain leaves all nodes to the next, or compares each with all."""
    tests = steps[0].get("filter_dict") if steps and steps[0]["type"] == "Node" else None
    return not tests or "Duplicated" in json.dumps(tests)


@pytest.mark.skipif(not CHAINS.exists(), reason="the acceptance suites are not beside the repository")
@pytest.mark.filterwarnings("ignore::gfqlc.AbsentNameWarning")
def test_the_subgraphs_of_the_acceptance_suite(client):
    types = {"kind": "string", "grp": "Int64", "name": "string", "age": "Int64", "ok": "boolean", "rel": "string", "qty": "Int64"}

    def read(path, dates):
        return pd.read_csv(path, dtype=types, parse_dates=dates, date_format="ISO8601", keep_default_na=False, na_values=[""])

    cases = [case for case in map(json.loads, (CHAINS / "cases.jsonl").read_text().splitlines()) if "nodes" in case]
    answered = 0
    for name in sorted({case["graph"] for case in cases}):
        edges, nodes = (
            read(CHAINS / "graphs" / name / "edges.csv", ["since"]),
            read(CHAINS / "graphs" / name / "nodes.csv", ["born", "seen"]),
        )
        single = gfqlc.Graph(edges, nodes, dangling="skip")
        graphs = [partition(client, edges, nodes, dangling="skip", npartitions=count) for count in COUNTS]
        for case in (case for case in cases if case["graph"] == name):
            try:
                graphs[0].explain(case["query"])
            except gfqlc.UnsupportedError as refusal:
                assert "on a partitioned graph" in str(refusal), case["name"]
                assert case["query"]["type"] == "Let" or starts_from_everything(case["query"]["chain"]), case["name"]
                continue
            futures, want = [g.submit(case["query"]) for g in graphs], single.query(case["query"])
            assert sorted(want.nodes["id"]) == sorted(case["nodes"]) and sorted(want.edges["eid"]) == sorted(case["edges"])
            for future in futures:
                seeded.assert_same(future.result(), want)
            answered += 1
    assert answered > len(cases) / 2


@pytest.fixture(scope="module")
def people(client):
    edges, nodes = seeded.graph(2)
    with partition(client, spread(edges), spread(nodes, 2), npartitions=3) as g:
        yield g, gfqlc.Graph(edges, nodes)


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (a)-[r]->(b) WHERE r.w > 1.5 RETURN a.name, b.id",
        "MATCH (a {id: 1}), (b {id: 8}) CALL algo.cheapest(a, b, {weight: 'w', undirected: true}) YIELD cost RETURN cost",
        "MATCH (a:Admin) CALL algo.bfs(a) YIELD node, depth RETURN depth, count(*)",
        "MATCH (a {id: 1}) CALL algo.sssp(a, {weight: 'w', undirected: true}) YIELD node, distance RETURN node.id, distance",
        "MATCH (a:Admin) CALL algo.sample(a, {fanout: [1000, 1000]}) YIELD hop, relationship RETURN hop, count(*)",
        "CALL algo.kcore({labels: 'Admin'}) YIELD node, core RETURN node.id, core",
        "GRAPH g = GRAPH { MATCH (:Admin)-[*1..2]-() } USE g CALL algo.wcc() YIELD component AS c WITH c, count(*) AS n RETURN n",
        "GRAPH { MATCH (a:Admin)-[r]->(b) }",
        "MATCH (a:Admin)-[r]->() WITH endNode(r) AS b MATCH (b)<--(c) RETURN count(c)",
        "MATCH (a:Admin) WITH collect({node: a}) AS all UNWIND all AS one WITH one.node AS a MATCH (a)-->(b) RETURN count(b)",
        "UNWIND [{key: 1}, {key: 'x'}, {key: 8}] AS row MATCH (a {id: row.key})--(b) RETURN a.id, count(b)",
        "MATCH (a) WITH a, toUpper(a.name) AS name WHERE name = 'NÉE' MATCH (a)-->(b) RETURN count(b)",
        "MATCH (a {id: 1})--(b) WHERE b.age < datetime().year RETURN count(b)",
        "MATCH (a {id: -1})-->(b) RETURN a, b",
        "CHAIN get_degrees(), n({degree: gt(2), name: 'Ada'}), e(), n()",
        "CHAIN n(), e_forward(hops=2), n({id: 1})",
        "RETURN 1",
    ],
)
def test_what_is_answered(people, query):
    g, single = people
    seeded.assert_same(g.query(query), single.query(query))


@pytest.mark.parametrize(
    "query, reason",
    [
        ("MATCH (a)-->(b) RETURN count(*)", "going through all nodes"),
        ("MATCH (a {id: 1}) WHERE EXISTS { (b) WHERE b.age > a.age } RETURN a", "going through all nodes"),
        ("MATCH (a {id: 1}) MATCH (b {id: a.age}) RETURN b", "finding nodes by values from the graph"),
        ("CALL algo.pagerank() YIELD node, score WHERE node.id = 1 RETURN score", "an algorithm over all nodes"),
        ("CHAIN compute_cugraph('pagerank'), n({id: 1})", "an algorithm over all nodes"),
        ("CHAIN filter_nodes_by_dict({age: 3})", "going through all nodes"),
        ("MATCH (a {id: 1}) RETURN id(a)", "`id`"),
        ("MATCH (a {id: 1}) RETURN reduce(n = a, i IN [1, 2] | head([(n)-->(m) | m])).id", "a `reduce`"),
    ],
)
def test_what_is_refused(people, query, reason):
    with pytest.raises(gfqlc.UnsupportedError, match=reason) as refusal:
        people[0].query(query)
    assert refusal.value.line == 1


def test_errors_and_warnings_are_the_single_graphs(people):
    g, single = people
    for query in "MATCH (a {id: 1 / $zero})--(b) RETURN b", "MATCH (a {id: 1})--(b) WHERE 1 / (b.age * $zero) > 0 RETURN b":
        for graph in g, single:
            with pytest.raises(gfqlc.ExecutionError, match="division by zero"):
                graph.query(query, {"zero": 0})
    with pytest.raises(gfqlc.QueryError) as mistake:
        g.query("MATCH (a {id: 1})\nRETURN b")
    assert (mistake.value.line, mistake.value.column) == (2, 8)
    with pytest.raises(gfqlc.ArgumentError, match="key"):
        g.query("MATCH (a {id: $key}) RETURN a")
    with pytest.warns(gfqlc.AbsentNameWarning):
        assert g.query("MATCH (a:Nobody)-->(b) RETURN count(*)").scalar() == 0


def test_filters_are_pushed_into_the_rounds(client):
    """The hub has 20,000 edges, each to a node with as many bytes as the limit leaves for a hundredth of them."""
    leaves = np.arange(1, 20_001)
    edges = pd.DataFrame({"src": 0, "dst": leaves, "w": leaves})
    nodes = pd.DataFrame({"id": np.arange(20_001), "text": "x" * 1000})
    with partition(client, edges, nodes, npartitions=2, gather_limit=1_000_000) as g:
        assert len(g.query("MATCH ({id: 0})-[r]->(b) WHERE r.w <= 100 RETURN b")) == 100
        assert len(g.query("CHAIN n({id: 0}), e_forward(hops=1), n({id: lt(101)})").edges) == 100
        assert g.query("MATCH ({id: 0})-->(b) RETURN count(b)").scalar() == 20_000  # the text stays where it is
        with pytest.raises(gfqlc.UnsupportedError, match="gathers at least") as refusal:
            g.query("MATCH ({id: 0})-->(b) RETURN b")
        assert refusal.value.code == "limit"


@pytest.mark.parametrize(
    "keys",
    [
        pa.array([1, 2, 3, 4], pa.int8()),
        pa.array([1, 2**63 + 5, 3, 4], pa.uint64()),
        pa.array([0.5, 2.0, -0.0, 4.0]),
        pa.array(["", "b", "née", "d"]).dictionary_encode(),
        pa.array([date(2020, 1, day) for day in (1, 2, 3, 4)]),
        pa.array([1, 2, 3, 4], pa.timestamp("us", "UTC")),
        pa.array([Decimal(text) for text in ("1.50", "2.00", "3.25", "4.00")]),
        pa.array([uuid.UUID(int=i).bytes for i in (1, 2, 3, 4)], pa.uuid()),
    ],
    ids=lambda keys: str(keys.type),
)
@pytest.mark.parametrize("listed", [False, True])
def test_keys_of_each_type(client, keys, listed):
    edges = pa.table({"src": keys.take([2, 0, 1]), "dst": keys.take([3, 1, 2]), "first": [False, True, False]})
    nodes = pa.table({"id": keys}) if listed else None
    query = "MATCH (a)-[{first: true}]->()-[*]->(b) RETURN a.id, b.id"
    want = gfqlc.Graph(edges, nodes).query(query)
    assert len(want) == 2
    seeded.assert_same(partition(client, edges, nodes, npartitions=3).query(query), want)


def test_columns_have_the_types_of_the_whole_frame(client):
    nodes = pd.DataFrame(
        {
            "id": np.arange(4, dtype=np.int32),
            "mixed": pd.Series([1, 2, "x", None], dtype=object),
            "late": pd.Series([None, None, [1], [2, 3]], dtype=object),
            "big": np.array([5, 6, 7, 2**63], np.uint64),
            "kind": pd.Categorical(["b", "a", "b", "c"]),
            "at": pd.date_range("2024-03-30", periods=4, tz="Europe/Berlin"),
        }
    )
    edges = pd.DataFrame({"src": [0.0, 1.0, np.nan, 2.0, 0.0], "dst": [1, 2, 3, 2**32, 3]})
    with pytest.importorskip("dask").config.set({"dataframe.convert-string": False}):
        g = partition(client, spread(edges, 2), spread(nodes, 2), dangling="skip", npartitions=2)
    single = gfqlc.Graph(edges, nodes, dangling="skip")
    for query in (
        "MATCH (a {id: 0}) RETURN a.big / 2, a.mixed, a.late, a.at.hour",
        "CHAIN n({id: 0}), e(hops=3), n()",
        "CHAIN n({id: 1})",
    ):
        seeded.assert_same(g.query(query), single.query(query))


def test_without_nodes_they_are_the_endpoints(client):
    edges, _ = seeded.graph(3)
    query = "CHAIN n({id: lt(30)}), e(hops=2), n()"
    seeded.assert_same(partition(client, spread(edges), npartitions=4).query(query), gfqlc.Graph(edges).query(query))
    assert partition(client, spread(edges[:0], 1)).query("MATCH ({id: 1})--(b) RETURN count(b)").scalar() == 0


def test_parquet_files(client, tmp_path):
    edges, nodes = seeded.graph(4)
    pq.write_to_dataset(pa.table(edges), tmp_path / "edges", partition_cols=["type"], row_group_size=50)
    nodes[:70].drop(columns="age").to_parquet(tmp_path / "one.parquet")
    nodes[70:].to_parquet(tmp_path / "two.parquet", index=True)
    nodes.loc[:69, "age"] = None
    g = partition(client, tmp_path / "edges", [tmp_path / "one.parquet", tmp_path / "two.parquet"])
    query = "MATCH (a:Admin)-[:A*1..2]-(b) RETURN a.id, b.age, keys(b)"
    seeded.assert_same(g.query(query), gfqlc.Graph(edges, nodes).query(query))
    with pytest.raises(gfqlc.FileError, match="none"):
        partition(client, tmp_path / "none")


@pytest.mark.parametrize(
    "edges, nodes, error, message",
    [
        ({"src": [1], "dst": [5]}, {"id": [1, 2]}, gfqlc.DataError, "`dst` is 5"),
        ({"src": [1, None], "dst": [2, 2]}, {"id": [1, 2]}, gfqlc.DataError, "`src` is None"),
        ({"src": [1], "dst": [2]}, {"id": [1, 2, 2]}, gfqlc.DataError, "the key 2"),
        ({"src": [1], "dst": [2]}, {"id": [1, 2, None]}, gfqlc.DataError, "is null"),
        ({"src": ["1"], "dst": ["2"]}, {"id": [1, 2]}, gfqlc.DataError, "of one type"),
        ({"from": [1], "dst": [2]}, None, gfqlc.ArgumentError, "no column `src`"),
        ({"src": [1], "dst": [2], "odd": [object()]}, None, gfqlc.UnsupportedError, "`odd`"),
    ],
)
def test_frames_that_make_no_graph(client, edges, nodes, error, message):
    with pytest.raises(error, match=message):
        partition(client, edges, nodes, npartitions=3)


def test_a_timeout_stops_the_rounds(client):
    path = np.arange(100_000)
    with partition(client, {"src": path, "dst": path + 1}) as g:
        start = time.monotonic()
        with pytest.raises(gfqlc.QueryTimeoutError):
            g.query("MATCH ({id: 0})-[*]->(b) RETURN count(DISTINCT b)", timeout=1)
        assert time.monotonic() - start < 30 and g.query("MATCH ({id: 0})-[*1..3]->(b) RETURN count(b)").scalar() == 3
