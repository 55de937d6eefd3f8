import gc
import os
import random
import threading
import time

import cluster
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import seeded

import gfqlc

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")
gfqlc_dask = pytest.importorskip("gfqlc.dask")
partition, replicate = gfqlc_dask.partition, gfqlc_dask.replicate

ROUNDS = int(os.environ.get("GFQLC_KILLS", 2))
DEEP = "CHAIN n({id: 1}), e(to_fixed_point=True), n({age: gt(3)}), e_forward(), n(), get_degrees()"


def with_a_kill(client, draw, work):
    """Does some work twice. The second time a worker dies, at a random point of the time that the first has taken."""
    start = time.monotonic()
    work()
    victim = draw.choice(sorted(client.nthreads()))
    killer = threading.Timer(draw.random() * (time.monotonic() - start), cluster.kill, (client, victim))
    killer.start()
    try:
        return work()
    finally:
        killer.join()


@pytest.mark.parametrize("_", range(ROUNDS))
def test_a_killed_worker_changes_no_answer_of_partitions(client, _):
    draw, (edges, nodes) = random.Random(), seeded.graph(0, 3000, 4000)
    want = gfqlc.Graph(edges, nodes).query(DEEP)
    sources = [dd.from_pandas(frame, npartitions=4) for frame in (edges, nodes)]
    with with_a_kill(client, draw, lambda: partition(client, *sources, npartitions=5)) as g:
        seeded.assert_same(g.query(DEEP), want)
        seeded.assert_same(with_a_kill(client, draw, lambda: g.query(DEEP)), want)
    assert len(want.edges) > 1000


@pytest.mark.parametrize("_", range(ROUNDS))
def test_a_killed_worker_changes_no_answer_of_replicas(client, _):
    draw, (edges, nodes) = random.Random(), seeded.graph(0, 3000, 4000)
    change, sets = {"delete_nodes": nodes[:100]}, {"id": np.resize(nodes["id"], 50_000)}
    query = "MATCH ({id: $id})-->()-->(c) RETURN count(c)"
    want = gfqlc.Graph(edges, nodes).apply(**change).batch(query, sets)
    with with_a_kill(client, draw, lambda: replicate(client, edges, nodes)) as first:
        g = with_a_kill(client, draw, lambda: first.apply(**change))
    assert with_a_kill(client, draw, lambda: g.map(query, sets)).rows.to_arrow() == want.rows.to_arrow()


@pytest.mark.parametrize("fate", ["deleted", "changed", "scattered"])
def test_the_error_names_a_part_that_cannot_be_made_again(client, tmp_path, fate):
    edges, _ = seeded.graph(6)
    edges.to_parquet(source := tmp_path / "edges.parquet")
    if fate == "scattered":
        source = dd.from_delayed(client.scatter([edges], broadcast=True), meta=edges[:0])
    g = partition(client, source, npartitions=1)
    if fate == "deleted":
        source.unlink()
    elif fate == "changed":
        edges.assign(w=edges["w"] + 1).to_parquet(source)
    cluster.kill(client, *client.nthreads())
    with pytest.raises(gfqlc.LostError, match="partition 0 of 1 is lost"):
        g.query("MATCH ({id: 1})-[r]-() RETURN sum(r.w)")


@pytest.mark.parametrize(
    "make, query",
    [
        (replicate, cluster.SLOW),
        (partition, cluster.SLOW),
        (
            partition,
            "MATCH (a) WHERE any(i IN range(1, 100000) WHERE any(j IN range(1, 100000) WHERE i * j = -a.id - 1)) RETURN a",
        ),
    ],
    ids=["replica", "answer", "round"],
)
def test_cancelling_a_future_stops_its_kernels(client, make, query):
    with make(client, {"src": [1], "dst": [2]}) as g:
        future = g.submit(query)
        cluster.eventually(lambda: any(cluster.stats(client, "running")))
        time.sleep(1)
        assert any(cluster.stats(client, "running"))
        future.cancel()
        cluster.eventually(lambda: not any(cluster.stats(client, "running")), 20)
        assert g.query("MATCH ({id: 1})-->(b) RETURN b.id").scalar() == 2


@pytest.mark.parametrize("make", [replicate, partition])
@pytest.mark.parametrize("end", ["close", "drop", "leave"])
def test_an_ended_graph_leaves_nothing_on_the_cluster(client, make, end):
    query, path = "MATCH ({id: 1})-->(b) RETURN b.id", np.arange(300_000)
    with make(client, {"src": path[:5], "dst": path[:5] + 1}) as small:  # which leaves a call's workspace on a device
        client.gather([small.submit(query) for _ in range(20)])
    gc.collect()
    cluster.eventually(lambda: not cluster.held(client))
    before = sum(cluster.stats(client, "memory"))

    with distributed.Client(client.scheduler.address, set_as_default=False) as own:
        g = make(own, {"src": path, "dst": path + 1})
        g = g.apply({"src": [5], "dst": [7]}) if make is replicate else g
        future, loaded = g.submit(query), sum(cluster.stats(client, "memory"))
        if end == "close":
            g.close()
        elif end == "drop":
            del g
        assert future.result().scalar() == 2
        if end == "leave":
            own.close()
        del future
        cluster.eventually(lambda: not cluster.held(client))
        cluster.eventually(lambda: sum(cluster.stats(client, "memory")) < before + (loaded - before) / 10)


@pytest.mark.skipif("GFQLC_LARGE" not in os.environ, reason="this takes minutes and 4 GB of disk; set GFQLC_LARGE=1")
def test_a_graph_three_times_a_workers_memory(tmp_path):
    limit, nodes, draw = 600_000_000, 1_000_000, np.random.default_rng(0)
    size, reached = 0, 0
    for piece in range(71):
        columns = {name: draw.integers(0, nodes, 200_000) for name in ("src", "dst")}
        table = pa.table(columns | {f"w{i}": draw.integers(0, 4, 200_000) for i in range(14)})
        pq.write_table(table, tmp_path / f"{piece:02}.parquet", row_group_size=25_000)
        size, reached = size + table.nbytes, reached + table["w13"].to_numpy()[columns["src"] < 3].sum()
    assert size > 3 * limit
    with cluster.started(2, threads_per_worker=1, memory_limit=limit, local_directory=str(tmp_path / "_spill")) as client:
        before = cluster.pids(client)
        with partition(client, tmp_path) as g:
            assert g.query("MATCH (a)-[r]->() WHERE a.id IN [0, 1, 2] RETURN sum(r.w13)").scalar() == reached
        assert cluster.pids(client) == before


def test_parts_and_messages_fit_a_workers_memory():
    limit, path = 1_000_000_000, np.arange(2_500_000)
    with cluster.started(1, threads_per_worker=3, memory_limit=limit) as client:
        with partition(client, {"src": path[:5], "dst": path[:5] + 1}) as small:
            assert small.npartitions == 1
        with partition(client, {"src": path, "dst": path + 1}) as g:
            assert 3 * (4 * path.nbytes / g.npartitions) <= limit / 16 < 4 * path.nbytes
            assert g.query("MATCH ({id: 1})-->(b) RETURN b.id").scalar() == 2
        assert list(client.run(lambda dask_worker: dask_worker.state.transfer_message_bytes_limit).values()) == [limit / 100]
