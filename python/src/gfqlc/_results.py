"""The answers of queries. None needs its graph to stay open."""

import ctypes
import functools
import html
import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from gfqlc import errors
from gfqlc._frames import ROWS_KEY, ArrowSource, Frame, PandasSource, column_to_list, column_to_pandas
from gfqlc._library import invoke, library

_SHOWN_ROWS = 10
_ArrowStructs = ctypes.c_int64 * 20  # an ArrowArray, then an ArrowSchema
_SCHEMA_OFFSET = 80


def import_table(result: int, table: int) -> pa.RecordBatch:
    structs = _ArrowStructs()
    address = ctypes.addressof(structs)
    invoke(library().gfqlc_result_arrow, result, table, address, address + _SCHEMA_OFFSET)
    return pa.RecordBatch._import_from_c(address, address + _SCHEMA_OFFSET)


class Origin:
    """What a graph's answers refer to: its frames by name, if it keeps them, and their library."""

    def __init__(self, library: str, frames: Mapping[str, ArrowSource]) -> None:
        self.library, self.frames = library, frames


class Rows:
    """A table. A node or an edge `p` among its columns has become `p.column` for each of its own."""

    __slots__ = ("_batch", "_lineages", "_origin", "profile")
    #: Where each column comes from, as typecheck/typed describes it. Only the drop-in's rows have it.
    _lineages: list[dict[str, Any]]

    def __init__(self, batch: pa.RecordBatch | tuple[bytes, int], origin: Origin, profile: str | None = None) -> None:
        # One integer comes with the name of its column, since making a batch would take longer than its query.
        self._batch, self._origin = batch, origin
        #: Where the time went, if the query was run with `profile=True`.
        self.profile = profile

    def _stored(self) -> pa.RecordBatch:
        if isinstance(batch := self._batch, tuple):
            return pa.record_batch([pa.array([batch[1]], pa.int64())], [batch[0].decode()])
        return batch

    def _parts(self) -> Iterator[tuple[pa.Field, pa.Array, ArrowSource | None]]:
        """Yields each column, with the frame whose rows it numbers if it does."""
        batch = self._stored()
        for field, cells in zip(batch.schema, batch.columns):
            frame = (field.metadata or {}).get(ROWS_KEY)
            yield field, cells, self._origin.frames[frame.decode()] if frame else None

    def to_arrow(self) -> pa.Table:
        """Maps, paths, values of several types and elements inside lists are JSON text."""
        columns = {}
        for field, cells, frame in self._parts():
            if frame is None:
                columns[field.name] = field, cells
                continue
            taken = frame.table.take(cells)
            for own, column in zip(taken.schema, taken.columns):
                name = f"{field.name}.{own.name}"
                columns[name] = own.with_name(name).with_nullable(True), column
        fields, arrays = zip(*columns.values())
        return pa.Table.from_arrays(arrays, schema=pa.schema(fields))

    def to_pandas(self) -> Frame:
        """Lists, maps and paths are Python objects."""
        import pandas as pd

        columns = {}
        for field, cells, frame in self._parts():
            if frame is None:
                columns[field.name] = column_to_pandas(field, cells)
            elif isinstance(frame, PandasSource):
                columns |= {f"{field.name}.{name}": column for name, column in frame.take_optional(cells).items()}
            else:
                taken = frame.table.take(cells)
                columns |= {f"{field.name}.{own.name}": column_to_pandas(own, c) for own, c in zip(taken.schema, taken.columns)}
        return pd.DataFrame(columns, copy=False)

    def to_polars(self) -> Frame:
        import polars

        return polars.from_arrow(self.to_arrow())

    def to_frame(self) -> Frame:
        """Returns a frame of the library that the graph's edges came in, or else an Arrow table."""
        return getattr(self, "to_" + self._origin.library)()

    def scalar(self) -> Any:
        """Returns the only cell."""
        if isinstance(self._batch, tuple):
            return self._batch[1]
        table = self.to_arrow()
        if table.shape != (1, 1):
            raise errors.ArgumentError(f"the result has {table.num_rows} rows and {table.num_columns} columns, not one cell")
        return column_to_list(table.field(0), table[0])[0]

    @property
    def columns(self) -> list[str]:
        return list(self._slice(0, 0).to_arrow().column_names)

    def _slice(self, start: int, length: int) -> "Rows":
        return Rows(self._stored().slice(start, length), self._origin)

    def __len__(self) -> int:
        return 1 if isinstance(self._batch, tuple) else int(self._batch.num_rows)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        table = self.to_arrow()
        return zip(*itertools.starmap(column_to_list, zip(table.schema, table.columns)))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the rows travel, and not the frames that they were taken from."""
        return Rows, (_one_batch(self.to_arrow()), Origin(self._origin.library, {}), self.profile)

    def __repr__(self) -> str:
        lines = [self.columns, *([repr(cell) for cell in row] for row in self._slice(0, _SHOWN_ROWS))]
        widths = [max(map(len, column)) for column in zip(*lines)]
        return "\n".join([*("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines), f"({_count(len(self), 'row')})"])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Any) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(row("td", cells) for cells in self._slice(0, _SHOWN_ROWS))
        return f"<table><thead>{row('th', self.columns)}</thead><tbody>{body}</tbody></table><p>{_count(len(self), 'row')}</p>"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _one_batch(table: pa.Table) -> pa.RecordBatch:
    return pa.record_batch([column.combine_chunks() for column in table.columns], schema=table.schema)


class Subgraph:
    """Nodes and edges as frames of the caller's library, in the order and with the index that they had there."""

    def __init__(self, nodes: pa.RecordBatch, edges: pa.RecordBatch, origin: Origin, profile: str | None = None) -> None:
        self._batches, self._origin = {"nodes": nodes, "edges": edges}, origin
        #: Where the time went, if the query was run with `profile=True`.
        self.profile = profile

    def _frame(self, name: str) -> Frame:
        batch = self._batches[name]
        if name not in self._origin.frames:
            return Rows(batch, self._origin).to_frame()
        return self._origin.frames[name].take(batch[0], batch.select(range(1, batch.num_columns)))

    @functools.cached_property
    def nodes(self) -> Frame:
        return self._frame("nodes")

    @functools.cached_property
    def edges(self) -> Frame:
        return self._frame("edges")

    def _rows(self, name: str, most: int | None = None) -> Rows:
        batch = self._batches[name].slice(0, most)
        if name in self._origin.frames:
            batch = _one_batch(ArrowSource.take(self._origin.frames[name], batch[0], batch.select(range(1, batch.num_columns))))
        return Rows(batch, self._origin)

    def to_arrow(self) -> tuple[pa.Table, pa.Table]:
        """Returns the nodes and the edges."""
        return self._rows("nodes").to_arrow(), self._rows("edges").to_arrow()

    def __getstate__(self) -> dict[str, Any]:
        """Only the subgraph travels, and not the frames that it was taken from."""
        batches = {name: self._rows(name)._stored() for name in self._batches}
        origin = Origin(self._origin.library, {})
        return {"_batches": batches, "_origin": origin, "profile": self.profile, "nodes": self.nodes, "edges": self.edges}

    def __repr__(self) -> str:
        return f"<gfqlc.Subgraph of {self._batches['nodes'].num_rows} nodes and {self._batches['edges'].num_rows} edges>"

    def _repr_html_(self) -> str:
        tables = ((name, batch.num_rows, self._rows(name, _SHOWN_ROWS)._repr_html_()) for name, batch in self._batches.items())
        return "".join(f"<p>{count} {name}</p>{table.rpartition('<p>')[0]}" for name, count, table in tables)


class Batch:
    """The answers for many sets of parameters. `batch[i]` gives the rows of one set, or raises its error."""

    def __init__(self, rows: Rows, offsets: pa.Array, failures: dict[int, errors.Error]) -> None:
        #: The rows of all sets in turn. Those of set i go from offsets[i] up to offsets[i + 1].
        self.rows, self.offsets = rows, offsets
        #: The error of each set that has failed. Such a set has no rows.
        self.errors = failures

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Rows:
        index = range(len(self))[index]
        if index in self.errors:
            raise self.errors[index]
        start, end = self.offsets[index : index + 2].to_pylist()
        return self.rows._slice(start, end - start)

    def __repr__(self) -> str:
        return f"<gfqlc.Batch of {len(self)} sets: {len(self.rows)} rows, {len(self.errors)} errors>"
