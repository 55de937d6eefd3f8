"""Answers a query on partitions: gathers what it can reach, round by round, and runs it on that.

One task steers. In a round it sends each partition the keys that have arrived there, and gets back those that their edges
lead to. The rows stay with their partitions until the last round is over. Every task can be run again from its inputs, so
Dask makes up for a worker that dies.
"""

import asyncio
import contextlib
import operator
import weakref
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dask.task_spec import Task, TaskRef
from dask.typing import Key
from dask.utils import format_bytes
from distributed import Client, Future, get_worker, wait, worker_client

from gfqlc import errors
from gfqlc._frames import ArrowSource, Frame, column_to_list, column_to_pandas
from gfqlc.dask._columns import conformed, grouped, owners_of
from gfqlc.dask._distributed import new_key
from gfqlc.dask._part import NODES, Layout, Ordered, Part, Taken
from gfqlc.dask._worker import Answer, DeviceChoice, Request, stoppable

_WAIT_SECONDS = 0.05
# The task that answers holds what was gathered several times over: as it arrives, in order, and on a CPU device.
_SHARE_OF_WORKER = 1 / 8


@dataclass(frozen=True)
class Partitions:
    """A partitioned graph as a task gets it."""

    layout: Layout
    #: Dask's key of each part. They are no dependencies, since the task would then be sent them all.
    keys: tuple[Key, ...]
    checksum: int
    device: DeviceChoice
    gather_limit: int | None
    dtypes: Mapping[str, Mapping[str, Any]]
    #: One node, if there is any. A query that gathers none runs on it, and so still fails on a bad key.
    sample: pa.Table


@dataclass(frozen=True)
class _Round:
    """What all partitions do in one round."""

    device: DeviceChoice
    checksum: int
    request: Request
    frontier: int
    #: The moves whose far ends some frontier takes, and for each whether it goes backward.
    followed: Mapping[int, bool]
    node_columns: Sequence[str]
    edge_columns: Sequence[str]


@dataclass
class _Report:
    """All that leaves a partition after a round."""

    arrivals: Mapping[int, Any]
    #: The size of all that the partition has gathered for the query.
    nbytes: int


# A partition's nodes and edges so far.
_Gathered = tuple[Taken, Taken]


def _visit(
    part: Part, before: tuple[_Gathered, object] | None, step: _Round, keys: Any
) -> tuple[_Gathered, _Report | errors.Error]:
    """Returns the query's errors as values, so that an error of the task means that its part is lost."""
    nodes, edges = before[0] if before else (Taken(), Taken())
    if part.checksum != step.checksum:
        raise errors.DataError("the source has changed since it was partitioned")
    try:
        with stoppable():
            found = dict(part.visit(step.device, step.request, step.frontier, keys))
    except errors.Error as error:
        return (nodes, edges), error.with_traceback(None)
    nodes = nodes.plus(found.pop(NODES, nodes.rows[:0]), part.nodes, step.node_columns)
    edges = edges.plus(np.concatenate([edges.rows[:0], *found.values()]), part.edges, step.edge_columns)
    arrivals = {move: part.far_ends(found[move], backward) for move, backward in step.followed.items() if move in found}
    return (nodes, edges), _Report(arrivals, nodes.nbytes + edges.nbytes)


def _pieces(last: tuple[_Gathered, _Report | errors.Error]) -> list[tuple[Ordered, ...]]:
    if isinstance(last[1], errors.Error):  # the round has been run again, and has failed this time
        raise last[1]
    return [taken.pieces for taken in last[0]]


class _Gathering:
    """The rounds of one query."""

    def __init__(self, client: Client, graph: Partitions, request: Request, plan: Any, check: Callable[[], None]) -> None:
        self.client, self.graph, self.request, self.plan, self.check = client, graph, request, plan, check
        self.limit = graph.gather_limit or graph.device.open().stats()["capacity"]
        if graph.gather_limit is None and (memory := get_worker().memory_manager.memory_limit):
            self.limit = min(self.limit, int(memory * _SHARE_OF_WORKER))
        self.started: weakref.WeakSet[Future] = weakref.WeakSet()
        # By partition: its latest round, and the bytes that it has gathered.
        self.latest: dict[int, Future] = {}
        self.sizes: dict[int, int] = {}
        # By frontier and move: the keys from each partition and layer.
        self.arrivals: dict[tuple[int, int], list[Any]] = defaultdict(list)

    def run(self) -> list[list[tuple[Ordered, ...]]]:
        """Returns the pieces of nodes and of edges from each partition that took part."""
        for number, frontier in enumerate(self.plan["frontiers"]):
            self._frontier(number, frontier)
        name = new_key("gathered")
        tasks = {i: Task((name, i), _pieces, TaskRef(last.key)) for i, last in self.latest.items()}
        return self._results(dict(zip(tasks, self._start(list(tasks.values())))))

    def stop(self) -> None:
        """Lets go of the rounds, which stops any that still run. An error's traceback would keep them."""
        for future in self.started:
            future.release()

    def _frontier(self, number: int, frontier: Any) -> None:
        taken = {move for later in self.plan["frontiers"] for of, move in later["from"] if of == number}
        followed = {move: frontier["backward"][move] for move in taken.union(frontier["again"])}
        columns = self.plan["node_columns"], self.plan["edge_columns"]
        step = _Round(self.graph.device, self.graph.checksum, self.request, number, followed, *columns)
        if not frontier["from"]:
            self._round(step, dict.fromkeys(range(len(self.graph.keys))))
            return
        arrived, visited = [keys for of, move in frontier["from"] for keys in self.arrivals[of, move]], None
        for _ in range(frontier["layers"]):
            if not arrived:
                break
            keys = pa.chunked_array(arrived).unique()
            if visited is not None:
                keys = keys.filter(pc.invert(pc.is_in(keys, visited)))
            visited = keys if visited is None else pa.concat_arrays([visited, keys])
            shares = grouped(owners_of(keys, len(self.graph.keys)), len(self.graph.keys))
            reports = self._round(step, {i: keys.take(share) for i, share in enumerate(shares) if len(share)})
            arrived = [keys for report in reports for move, keys in report.arrivals.items() if move in frontier["again"]]

    def _round(self, step: _Round, shares: Mapping[int, Any]) -> list[_Report]:
        visit, report, tasks = new_key("round"), new_key("report"), []
        for i, keys in shares.items():
            before = TaskRef(self.latest[i].key) if i in self.latest else None
            tasks.append(Task((visit, i), _visit, TaskRef(self.graph.keys[i]), before, step, keys))
            tasks.append(Task((report, i), operator.getitem, TaskRef((visit, i)), 1))
        futures = self._start(tasks)
        self.latest.update(zip(shares, futures[::2]))
        reports = self._results(dict(zip(shares, futures[1::2])))
        for i, own in zip(shares, reports):
            if isinstance(own, errors.Error):
                raise own
            self.sizes[i] = own.nbytes
            for move, keys in own.arrivals.items():
                self.arrivals[step.frontier, move].append(keys)
        if (size := sum(self.sizes.values())) > self.limit:
            message = f"the query gathers at least {format_bytes(size)}, and one worker takes {format_bytes(self.limit)}"
            raise errors.UnsupportedError(
                f"{message}; start from fewer nodes, filter its steps, or raise `gather_limit`", "limit"
            )
        return reports

    def _start(self, tasks: list[Task]) -> list[Future]:
        keys = [task.key for task in tasks]
        futures: list[Future] = self.client.get(dict(zip(keys, tasks)), keys, sync=False) if tasks else []
        self.started.update(futures)
        return futures

    def _results(self, futures: Mapping[int, Future]) -> list[Any]:
        """Waits for a future of each of some partitions."""
        for future in futures.values():
            while not future.done():
                self.check()
                with contextlib.suppress(asyncio.TimeoutError, CancelledError):
                    wait([future], _WAIT_SECONDS)
        try:
            return list(self.client.gather(list(futures.values())))
        except (Exception, CancelledError):
            if lost := {i: future for i, future in futures.items() if future.status in ("error", "cancelled")}:
                raise _loss(lost, len(self.graph.keys)) from None
            raise


def _loss(futures: Mapping[int, Future], partitions: int) -> errors.LostError:
    first = next(iter(futures.values()))
    cause = (
        "its source is gone from the cluster" if first.cancelled() else f"{type(error := first.exception()).__name__}: {error}"
    )
    which = ", ".join(map(str, futures))
    return errors.LostError(f"partition {which} of {partitions} is lost, since it cannot be made again: {cause}")


class _GatheredFrame(ArrowSource):
    """Gathered rows, which give frames of pandas with the dtypes of their source."""

    library = "pandas"

    def __init__(self, table: pa.Table, dtypes: Mapping[str, Any]) -> None:
        super().__init__(table)
        self.dtypes = dtypes

    def take(self, rows: pa.Array, added: pa.RecordBatch) -> Frame:
        taken, columns = super().take(rows, added), {}
        for field, cells in zip(taken.schema, taken.columns):
            dtype = None if field.name in added.schema.names else self.dtypes.get(field.name)
            columns[field.name] = _restored(field, cells, dtype)
        return pd.DataFrame(columns, copy=False)


def _restored(field: pa.Field, cells: Any, dtype: Any) -> Any:
    if isinstance(dtype, pd.ArrowDtype):
        return pd.Series(cells.cast(dtype.pyarrow_dtype), dtype=dtype)
    if dtype == np.dtype(object):
        return pd.Series(column_to_list(field, cells), dtype=object)
    column = column_to_pandas(field, cells)
    if isinstance(dtype, pd.CategoricalDtype) and not column.dropna().isin(dtype.categories).all():
        dtype = "category"  # Dask does not always know the categories
    return column if dtype is None else column.astype(dtype)


def _in_order(pieces: Sequence[Ordered], schema: pa.Schema, otherwise: pa.Table) -> pa.Table:
    """Returns each row once, in the order of the source. The columns that were not gathered are null."""
    if not pieces:
        return otherwise
    _, firsts = np.unique(np.concatenate([piece.places for piece in pieces]), return_index=True)
    return conformed(pa.concat_tables(piece.table for piece in pieces).take(firsts), schema)


def answer(graph: Partitions, request: Request) -> Answer:
    layout = graph.layout
    with stoppable(request.timeout) as check:
        plan = layout.plan(request, graph.device)
        with worker_client() as client:
            gathering = _Gathering(client, graph, request, plan, check)
            try:
                gathered = gathering.run()
            finally:
                gathering.stop()
        nodes = _in_order([piece for own, _ in gathered for piece in own], layout.nodes, graph.sample)
        edges = _in_order([piece for _, own in gathered for piece in own], layout.edges, layout.edges.empty_table())
        del gathered
        sources = _GatheredFrame(edges, graph.dtypes["edges"]), _GatheredFrame(nodes, graph.dtypes["nodes"])
        with layout.graph(*sources, graph.device, skip_dangling=True, lazy=True) as whole:
            return request.run(whole)
