"""A graph in parts, shuffled by key."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from dask.delayed import delayed
from distributed import Client, Future

from gfqlc import errors
from gfqlc._frames import Frame
from gfqlc._graph import Params
from gfqlc._library import c_text, invoke, library, take_text
from gfqlc._values import Query
from gfqlc.dask import _gather, _shuffle
from gfqlc.dask._distributed import DistributedGraph, new_key, results_of
from gfqlc.dask._part import Layout, Names, Part
from gfqlc.dask._sources import Path, source_from
from gfqlc.dask._worker import DeviceChoice, Request

# Making a part takes several times its size. Dask spills from 70% of a worker's memory limit and kills at 95%, so the
# parts that its threads make at once may have this much of the limit.
_SHARE_IN_MAKING = 1 / 16


class _Loaded(NamedTuple):
    layout: Layout
    checksum: int
    sample: pa.Table


def _load(part: Part, device: DeviceChoice) -> _Loaded:
    part.graph(device)
    return _Loaded(part.layout, part.checksum, part.nodes.table.take(np.arange(min(len(part.nodes.table), 1))))


def _count_partitions(workers: dict[str, Any], size: int) -> int:
    """One for each worker, or as many for each as keeps those that its threads make at once well within its memory."""
    share, each = size / len(workers), 1
    for worker in workers.values():
        if (limit := worker["memory_limit"]) and share > limit * _SHARE_IN_MAKING:
            each = max(each, math.ceil(share * worker["nthreads"] / (limit * _SHARE_IN_MAKING)))
    return len(workers) * each


def partition(
    client: Client,
    edges: Frame | Path | Sequence[Path],
    nodes: Frame | Path | Sequence[Path] | None = None,
    *,
    source: str = "src",
    destination: str = "dst",
    node: str = "id",
    dangling: Literal["error", "skip"] = "error",
    npartitions: int | None = None,
    gather_limit: int | None = None,
    device: str = "auto",
    memory_limit: int = 0,
) -> "PartitionedGraph":
    """Shuffles a graph among the workers by key, and waits until it is loaded.

    `edges` and `nodes` are Dask frames, or Parquet files, folders or lists of files. `gather_limit` is the most bytes that
    one query may collect. `device` and `memory_limit` are those of `gfqlc.Device`, and the rest those of `gfqlc.Graph`.
    """
    if dangling not in ("error", "skip"):
        raise errors.ArgumentError(f"`dangling` is 'error' or 'skip', and not {dangling!r}")
    for name, number in ("npartitions", npartitions), ("gather_limit", gather_limit):
        if number is not None and (not isinstance(number, int) or number < 1):
            raise errors.ArgumentError(f"`{name}` is a positive integer, and not {number!r}")
    names, choice = Names(source, destination, node), DeviceChoice(device, memory_limit)
    edge_source, node_source = source_from(client, edges), None if nodes is None else source_from(client, nodes)
    while not (workers := client.scheduler_info(n_workers=-1)["workers"]):
        client.wait_for_workers(1)
    count = npartitions or _count_partitions(workers, 2 * edge_source.size + (node_source.size if node_source else 0))

    of_edges = _shuffle.shuffled(edge_source.pieces, "edges", names.ends, count)
    of_nodes = _shuffle.shuffled(node_source.pieces, "nodes", [node], count) if node_source else [None] * count
    # The scheduler places the parts. A task that names a worker, even loosely, never runs again once all workers have been away.
    assemble, skip, name = delayed(_shuffle.assemble), dangling == "skip", new_key("part")
    parts = [assemble(i, count, names, of_edges[i], of_nodes[i], skip, dask_key_name=(name, i)) for i in range(count)]
    held: list[Future] = client.compute(parts, optimize_graph=False)
    try:
        loaded = results_of(client, client.map(_load, held, device=choice, key=[(f"{name}-load", i) for i in range(count)]))
        if len({part.checksum for part in loaded}) > 1:
            raise errors.DataError("the source has given other rows when it was read again")
    except BaseException:
        client.cancel(held)
        raise

    dtypes = {"edges": edge_source.dtypes, "nodes": node_source.dtypes if node_source else {}}
    sample = max((part.sample for part in loaded), key=len)
    keys = tuple(future.key for future in held)
    return PartitionedGraph(
        client, held, _gather.Partitions(loaded[0].layout, keys, loaded[0].checksum, choice, gather_limit, dtypes, sample)
    )


def _explain(graph: _gather.Partitions, request: Request, stage: str) -> str:
    with graph.layout.empty_graph(graph.device) as empty:
        return take_text(
            invoke(
                library().gfqlc_explain, empty._handle.number, request.text, request.params, c_text(stage), flags=request.flags
            )
        )


class PartitionedGraph(DistributedGraph):
    """What `partition` returns. It answers the queries that start from keys or from a filter."""

    def __init__(self, client: Client, parts: list[Future], graph: _gather.Partitions) -> None:
        super().__init__(client, parts, _gather.answer, graph)
        self.npartitions = len(parts)

    def explain(self, query: Query, params: Params | None = None, *, stage: str = "gather") -> str:
        """Returns the rounds that gather for a query, or a stage of `gfqlc.Graph.explain` for the kernel that then answers it."""
        text: str = self._call("explain", _explain, (Request(query, params), stage))[0]
        return text

    def __repr__(self) -> str:
        return f"<gfqlc.dask.PartitionedGraph of {self.npartitions} partitions>"
