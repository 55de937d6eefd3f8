"""One partition of a graph, and its share of a round."""

import json
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gfqlc._frames import ArrowSource, export
from gfqlc._graph import Graph
from gfqlc._library import OK, invoke, library, take_text
from gfqlc.dask._columns import as_keys, plain, typed
from gfqlc.dask._worker import DeviceChoice, Request

# What stands for the frontier's own nodes among the moves of a round's rows.
NODES = -1


class Names(NamedTuple):
    source: str
    destination: str
    node: str

    @property
    def ends(self) -> tuple[str, str]:
        return self.source, self.destination


@dataclass(frozen=True)
class Layout:
    """What all partitions of a graph agree on."""

    names: Names
    partitions: int
    nodes: pa.Schema
    edges: pa.Schema

    @property
    def key_type(self) -> pa.DataType:
        return self.nodes.field(self.names.node).type

    def graph(self, edges: ArrowSource, nodes: ArrowSource, device: DeviceChoice, **options: object) -> Graph:
        """All graphs of a layout share their kernels."""
        graph = Graph.__new__(Graph)
        graph._build(edges, nodes, device.open(), {**self.names._asdict(), "partitioned": True, **options})
        return graph

    def empty_graph(self, device: DeviceChoice) -> Graph:
        return self.graph(ArrowSource(self.edges.empty_table()), ArrowSource(self.nodes.empty_table()), device, lazy=True)

    def plan(self, request: Request, device: DeviceChoice) -> Any:
        """Returns what a query gathers, as docs/c-library.md describes it."""
        with self.empty_graph(device) as graph:
            call = invoke(library().gfqlc_gather_plan, graph._handle.number, request.text, request.params, flags=request.flags)
        return json.loads(take_text(call))


class Ordered(NamedTuple):
    """Rows, each with a number that rises with its place in the source."""

    table: pa.Table
    places: Any

    @property
    def nbytes(self) -> int:
        return int(self.table.nbytes + self.places.nbytes)

    def __sizeof__(self) -> int:
        return self.nbytes


@dataclass(frozen=True)
class Taken:
    """The nodes or the edges that a query has gathered in one partition so far."""

    #: Ascending.
    rows: Any = field(default_factory=lambda: np.empty(0, np.int64))
    pieces: tuple[Ordered, ...] = ()
    nbytes: int = 0

    def plus(self, rows: Any, of: Ordered, columns: Sequence[str]) -> "Taken":
        new = np.setdiff1d(rows, self.rows)
        if not len(new):
            return self
        piece = Ordered(of.table.select(columns).take(new), of.places[new])
        return Taken(np.sort(np.concatenate([self.rows, new]), kind="stable"), (*self.pieces, piece), self.nbytes + piece.nbytes)

    def __sizeof__(self) -> int:
        return int(self.nbytes + self.rows.nbytes)


class Part:
    """The nodes that a partition owns, and all edges at them. Its ghosts are the keys of those edges' other ends.

    Dask holds it as any other result, and may move it or spill it to disk. The graph on the device does not travel: it is
    built when it is needed, and goes when the part does.
    """

    def __init__(self, layout: Layout, nodes: Ordered, edges: Ordered, ghosts: pa.Array, checksum: int) -> None:
        self.layout, self.nodes, self.edges, self.ghosts = layout, nodes, edges, ghosts
        #: Of the whole source, as it was when the part was made.
        self.checksum = checksum
        self._graph: Graph | None = None
        self._building = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Part, (self.layout, self.nodes, self.edges, self.ghosts, self.checksum)

    def __sizeof__(self) -> int:
        return int(self.nodes.nbytes + self.edges.nbytes + self.ghosts.nbytes)

    def _with_ghosts(self) -> pa.Table:
        step, columns = 1 << 14, []
        for own, cells in zip(self.layout.nodes, self.nodes.table.columns):
            nulls = pa.nulls(min(step, len(self.ghosts)), own.type)  # one run of them stands for all
            more = (
                [self.ghosts]
                if own.name == self.layout.names.node
                else [nulls[: len(self.ghosts) - at] for at in range(0, len(self.ghosts), step)]
            )
            columns.append(pa.chunked_array([*cells.chunks, *more], own.type))
        return pa.Table.from_arrays(columns, schema=self.layout.nodes)

    def graph(self, device: DeviceChoice) -> Graph:
        with self._building:
            if self._graph is None:
                sources = ArrowSource(self.edges.table), ArrowSource(self._with_ghosts())
                self._graph = self.layout.graph(*sources, device, owned=len(self.nodes.table))
            return self._graph

    def visit(self, device: DeviceChoice, request: Request, frontier: int, keys: Any) -> Mapping[int, Any]:
        """Runs a round's kernel. Returns the rows of the edges of each move, and under NODES those of the nodes."""
        graph = self.graph(device)
        given = None if keys is None else ArrowSource(pa.table({"key": typed(keys, self.layout.key_type)}))
        arguments = graph._handle.number, request.text, request.params, frontier, *export(given)
        found, _ = graph._answer(invoke(library().gfqlc_gather_round, *arguments, flags=request.flags), OK, None)
        moves, rows = (column.to_numpy() for column in found.to_arrow().columns)
        present: Any = np.flatnonzero(np.bincount(moves - NODES)) + NODES
        return {int(move): rows[moves == move] for move in present}

    def far_ends(self, rows: Any, backward: bool) -> Any:
        """Returns the distinct keys that some edges lead to."""
        ends = self.edges.table[self.layout.names.ends[not backward]].take(rows)
        return plain(as_keys(ends, self.layout.key_type)).unique()
