"""Keeps the graph of some frames for as long as those live and stay as they are."""

import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any

from gfqlc._frames import Frame, PandasSource, PolarsSource, Source, copies_on_write, endpoints_of, source_of
from gfqlc._graph import Graph
from gfqlc._library import Device, device_of


def _parts(frame: Frame) -> list[object]:
    return [frame.columns, frame.index, *(block.values for block in frame._mgr.blocks)]


def _addresses(frame: Frame) -> list[object]:
    table = frame.to_arrow(compat_level=sys.modules["polars"].CompatLevel.newest())
    chunks = (chunk for column in table.columns for chunk in column.chunks)
    return [table.schema, *((chunk.offset, len(chunk), *(part and part.address for part in chunk.buffers())) for chunk in chunks)]


def _watch(frame: Frame, source: Source) -> Callable[[Frame], bool]:
    """Returns a test of whether a frame still is what a source was made from.

    The source shares the frame's memory, so a library that copies on write must move whatever it changes. That shows
    without a look at the cells. Where it does not hold, the cells are compared.
    """
    if isinstance(source, PandasSource) and copies_on_write():
        parts = _parts(frame)
        return lambda now: list(map(id, _parts(now))) == list(map(id, parts))
    if isinstance(source, PandasSource):
        return lambda now: bool(now.equals(source.frame))
    assert isinstance(source, PolarsSource)
    if any(map(PolarsSource.lacks_arrow_type, frame.dtypes)):
        return lambda now: now.schema == source.frame.schema and now.equals(source.frame)
    addresses = _addresses(frame)
    return lambda now: _addresses(now) == addresses or now.schema == source.frame.schema and now.equals(source.frame)


def _without_repeats(nodes: Source) -> Source | None:
    """Drops the rows that are wholly like an earlier one. It returns None where cells cannot be compared."""
    assert isinstance(nodes, PandasSource | PolarsSource)
    try:
        return source_of(
            nodes.frame.drop_duplicates() if isinstance(nodes, PandasSource) else nodes.frame.unique(maintain_order=True)
        )
    except TypeError:
        return None


class LoadedGraph(Graph):
    """A graph of the drop-in. It is built at its first query."""

    def __init__(self, edges: Source, nodes: Source, device: Device, names: dict[str, str], *, is_distinct: bool = False) -> None:
        self._build(edges, nodes, device, {**names, "skip_dangling": True, "lazy": True, "drop_in": True})
        #: Whether repeated rows have been dropped from its nodes.
        self.is_distinct, self._names = is_distinct, names
        #: Takes this one's place once that has turned out to have repeated keys.
        self.distinct: LoadedGraph | None = None

    def drop_repeats(self) -> bool:
        """Sets `distinct`, and reports whether it could."""
        frames = self._origin.frames
        if not self.is_distinct and (nodes := _without_repeats(frames["nodes"])) is not None:
            self.distinct = LoadedGraph(frames["edges"], nodes, self.device, self._names, is_distinct=True)
        return self.distinct is not None


class _Entry:
    def __init__(self, frames: list[Frame], names: dict[str, str], device: Device, forget: Callable[[Any], object]) -> None:
        self.references = [weakref.ref(frame, forget) for frame in frames]
        sources = [source_of(frame) for frame in frames]
        self.tests = [_watch(frame, source) for frame, source in zip(frames, sources)]
        nodes = sources[1] if len(sources) > 1 else endpoints_of(sources[0], **names)
        self.graph = LoadedGraph(sources[0], nodes, device, names)

    def serves(self, frames: list[Frame]) -> bool:
        return all(known() is frame and unchanged(frame) for frame, known, unchanged in zip(frames, self.references, self.tests))


class LoadedGraphs:
    def __init__(self, device: str | Device) -> None:
        self._device = device
        self._entries: dict[tuple[object, ...], _Entry] = {}
        self._lock = threading.Lock()

    def of(self, edges: Frame, nodes: Frame | None, source: str, destination: str, node: str) -> LoadedGraph:
        frames, key = [edges] if nodes is None else [edges, nodes], (id(edges), id(nodes), source, destination, node)
        if (entry := self._entries.get(key)) is not None and entry.serves(frames):
            return entry.graph
        with self._lock:
            if (entry := self._entries.get(key)) is None or not entry.serves(frames):
                names = {"source": source, "destination": destination, "node": node}
                owner = weakref.ref(self)

                def forget(_: object) -> None:
                    if (graphs := owner()) is not None:
                        graphs._entries.pop(key, None)

                entry = self._entries[key] = _Entry(frames, names, device_of(self._device), forget)
            return entry.graph
