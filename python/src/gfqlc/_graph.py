"""Graphs and their queries."""

import ctypes
import json
import os
import struct
import warnings
from collections.abc import Mapping
from typing import Any, Literal

from gfqlc import errors
from gfqlc._frames import ArrowSource, Frame, Source, endpoints_of, export, source_of
from gfqlc._library import (
    BACKGROUND,
    INLINE,
    INTEGER,
    OK,
    ON_DEVICE,
    PROFILE,
    YIELD,
    Call,
    Device,
    Handle,
    abandon,
    c_text,
    device_of,
    error_of,
    finish,
    invoke,
    library,
    take_text,
)
from gfqlc._results import Batch, Origin, Rows, Subgraph, import_table
from gfqlc._tensors import Tensor
from gfqlc._values import Query, encode_params, encode_query

Params = Mapping[str, object]


def _warn_of(absent: list[str] | None, stacklevel: int) -> None:
    for name in absent or ():
        warnings.warn(f"the graph has no `{name}`, which reads as null", errors.AbsentNameWarning, stacklevel=stacklevel + 1)


class Graph:
    """A graph on a device. It never changes, and any number of threads may query it.

    `edges` and `nodes` are pandas, polars or Arrow frames, or dicts of columns, which may be on the GPU. Without `nodes`,
    the nodes are the endpoints. `dangling="skip"` drops the edges whose endpoint is null or not among the nodes.
    """

    def __init__(
        self,
        edges: Frame,
        nodes: Frame | None = None,
        *,
        source: str = "src",
        destination: str = "dst",
        node: str = "id",
        dangling: Literal["error", "skip"] = "error",
        device: str | Device = "auto",
    ) -> None:
        if dangling not in ("error", "skip"):
            raise errors.ArgumentError(f"`dangling` is 'error' or 'skip', and not {dangling!r}")
        source, destination, node = str(source), str(destination), str(node)  # pandas takes numbers as names
        edge_source = source_of(edges)
        node_source = endpoints_of(edge_source, source, destination, node) if nodes is None else source_of(nodes)
        options = {"source": source, "destination": destination, "node": node, "skip_dangling": dangling == "skip"}
        self._build(edge_source, node_source, device_of(device), options)

    def _build(self, edges: Source, nodes: Source, device: Device, options: Mapping[str, object]) -> None:
        call = invoke(library().gfqlc_graph_new, device._handle.number, *export(edges, nodes), json.dumps(options).encode())
        on_host = isinstance(edges, ArrowSource) and isinstance(nodes, ArrowSource)
        frames: dict[str, Any] = {"edges": edges, "nodes": nodes} if on_host else {}
        self._adopt(call, device, Origin(edges.library, frames))

    def _adopt(self, call: Call, device: Device, origin: Origin) -> "Graph":
        self._handle, self._origin, self._library = Handle(call.handle), origin, library()
        self.device = device
        return self

    @classmethod
    def open(cls, path: str | os.PathLike[str], *, device: str | Device = "auto") -> "Graph":
        """Opens what `save` or the command `gfqlc save` has written. Its frames are Arrow tables."""
        device = device_of(device)
        call = invoke(library().gfqlc_graph_open, device._handle.number, c_text(os.fsencode(path)))
        return cls.__new__(cls)._adopt(call, device, Origin("arrow", {}))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the graph with all its columns to one file."""
        invoke(self._library.gfqlc_graph_save, self._handle.number, c_text(os.fsencode(path)))

    def apply(
        self,
        edges: Frame | None = None,
        nodes: Frame | None = None,
        *,
        delete_edges: Frame | None = None,
        delete_nodes: Frame | None = None,
    ) -> "Graph":
        """Returns a new graph, which shares with this one what the change does not touch.

        First `delete_edges` removes every edge from each of its sources to its destination, and `delete_nodes` the nodes
        with its keys and their edges. Then each of `nodes` replaces the one with its key, and `edges` are added.
        """
        sources = (None if frame is None else source_of(frame) for frame in (edges, nodes, delete_edges, delete_nodes))
        call = invoke(self._library.gfqlc_graph_apply, self._handle.number, *export(*sources))
        return Graph.__new__(Graph)._adopt(call, self.device, Origin(self._origin.library, {}))

    def query(self, query: Query, params: Params | None = None, *, timeout: float | None = None, profile: bool = False) -> Any:
        """Runs Cypher or a chain, and returns `Rows` or a `Subgraph`. Ctrl-C stops it, and so does `timeout`, in seconds."""
        text, flags = encode_query(query)
        result, absent = self._query(text, flags | PROFILE if profile else flags, params, timeout)
        if absent:
            _warn_of(absent, 2)
        return result

    def _query(self, text: bytes, flags: int, params: Params | None, timeout: float | None) -> tuple[Any, list[str] | None]:
        call = Call(flags | INLINE | (YIELD if timeout is None else BACKGROUND))
        try:
            return self._answer(call, self._library.gfqlc_query(call, self._handle.number, text, encode_params(params)), timeout)
        except BaseException:
            abandon(call)
            raise

    def _answer(self, call: Call, status: int, timeout: float | None) -> tuple[Any, list[str] | None]:
        """Returns a call's result, and the names that it read as null."""
        if finish(call, status, timeout) == INTEGER:
            return Rows((call.name, call.integer), self._origin), None
        handle, about = Handle(call.handle), json.loads(take_text(call))
        result: Any
        if about["kind"] == "tensors":
            result = {name: Tensor(handle, i, self.device) for i, name in enumerate(about["columns"])}
        elif about["kind"] == "subgraph":
            result = Subgraph(import_table(handle.number, 0), import_table(handle.number, 1), self._origin, about.get("profile"))
        else:
            result = Rows(import_table(handle.number, 0), self._origin, about.get("profile"))
            result._lineages = about.get("lineages", [])
        if about["kind"] == "batch":
            failures = {int(index): error_of(**failure) for index, failure in about.get("failures", {}).items()}
            result = Batch(result, import_table(handle.number, 1)[0], failures)
        return result, about.get("absent")

    def tensors(self, query: Query, params: Params | None = None, *, timeout: float | None = None) -> dict[str, Tensor]:
        """Runs a query whose columns are numbers or booleans, and leaves them on the device."""
        text, flags = encode_query(query)
        columns: dict[str, Tensor]
        columns, absent = self._query(text, flags | ON_DEVICE, params, timeout)
        _warn_of(absent, 2)
        return columns

    def batch(self, query: Query, sets: Frame, *, timeout: float | None = None) -> Batch:
        """Runs a query for each row of a frame whose columns are its parameters, in one launch where it can."""
        batch, absent = self._batch(*encode_query(query), sets, timeout)
        _warn_of(absent, 2)
        return batch

    def _batch(self, text: bytes, flags: int, sets: Frame, timeout: float | None) -> tuple[Batch, list[str] | None]:
        arguments = self._handle.number, text, *export(source_of(sets))
        return self._answer(invoke(self._library.gfqlc_query_batch, *arguments, flags=flags, timeout=timeout), OK, None)

    def prepare(self, query: Query) -> "Prepared":
        """Checks a query, and returns it as a function of its parameters."""
        return Prepared(self, query)

    def explain(self, query: Query, params: Params | None = None, *, stage: str = "plan") -> str:
        """Returns a stage of the compiler: "types", "passes", "plan", "tasks", "tasks.dot", "kernel" or "ptx"."""
        text, flags = encode_query(query)
        arguments = self._handle.number, text, encode_params(params), c_text(stage)
        return take_text(invoke(self._library.gfqlc_explain, *arguments, flags=flags))

    def describe(self) -> dict[str, Any]:
        """Returns `source`, `destination` and `node`; the columns that are `loaded` on the device; the number of
        dangling edges that were `skipped`; and that of the kernels `compiled` for graphs with these columns."""
        description: dict[str, Any] = json.loads(take_text(invoke(self._library.gfqlc_graph_describe, self._handle.number)))
        return description

    def close(self) -> None:
        """Frees the graph's memory once its running queries have ended. Their results stay valid."""
        self._handle.release()

    def __enter__(self) -> "Graph":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<gfqlc.Graph on {self.device.name}>"


def _new_call() -> tuple[Call, object]:
    call = Call(YIELD | INLINE)
    return call, ctypes.byref(call)


class Prepared:
    """A query of one graph. Call it with its parameters as keywords."""

    def __init__(self, graph: Graph, query: Query) -> None:
        self.graph = graph
        self._text, self._flags = encode_query(query)
        call = invoke(library().gfqlc_prepare, graph._handle.number, self._text, flags=self._flags)
        self._handle = Handle(call.handle)
        #: The names of the parameters.
        self.params: tuple[str, ...] = tuple(json.loads(take_text(call)))
        # gfqlc_execute has no declared types, since ctypes takes a microsecond to check them.
        self._execute, self._pack = library().gfqlc_execute, struct.Struct(f"{len(self.params)}q").pack
        self._number, self._count = ctypes.c_uint64(self._handle.number), ctypes.c_size_t(len(self.params))
        self._origin, self._spare = graph._origin, [_new_call()]

    def __call__(self, /, **params: object) -> Any:
        """Integers, in the order of `params`, cross without being written as text."""
        if tuple(params) == self.params:
            for value in params.values():
                if type(value) is not int or value.bit_length() > 63:
                    break
            else:
                try:
                    call, pointer = self._spare.pop()
                except IndexError:
                    call, pointer = _new_call()
                try:
                    status = self._execute(pointer, self._number, self._pack(*params.values()), self._count)
                    if status != INTEGER:
                        return self._warned(*self.graph._answer(call, status, None))
                except BaseException:
                    abandon(call)
                    raise
                rows = Rows((call.name, call.integer), self._origin)
                self._spare.append((call, pointer))
                return rows
        return self._warned(*self.graph._query(self._text, self._flags, params, None))

    @staticmethod
    def _warned(result: Any, absent: list[str] | None) -> Any:
        _warn_of(absent, 3)
        return result

    def run(self, params: Params | None = None, *, timeout: float | None = None, profile: bool = False) -> Any:
        """Is `Graph.query` for this query."""
        return self._warned(*self.graph._query(self._text, self._flags | (PROFILE if profile else 0), params, timeout))

    def batch(self, sets: Frame, *, timeout: float | None = None) -> Batch:
        """Is `Graph.batch` for this query."""
        batch: Batch = self._warned(*self.graph._batch(self._text, self._flags, sets, timeout))
        return batch
