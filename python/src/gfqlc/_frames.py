"""Hands the frames of each library to libgfqlc, and takes rows from them. No library is imported for a caller who lacks it."""

import contextlib
import ctypes
import datetime
import functools
import json
import os
import re
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow as pa

from gfqlc import errors
from gfqlc._library import Columns, c_text
from gfqlc._tensors import capsule_pointer
from gfqlc._values import encode_value

#: A pandas or polars DataFrame, anything that Arrow's PyCapsule interface exports as a table, or a mapping of columns.
Frame = Any

# The metadata of fields, as internal/frames describes it.
JSON_KEY, RANKED_KEY, REFUSAL_KEY, ROWS_KEY = b"gfqlc.json", b"gfqlc.ranked", b"gfqlc.refusal", b"gfqlc.rows"

_ARROW_STREAM, _ARROW_DEVICE, _DLPACK = 1, 2, 3
_CPU, _LEGACY_STREAM = 1, 1
_CONVERSION_ERRORS = (pa.ArrowException, OverflowError, TypeError, ValueError)


def _is_a(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def is_dataframe(value: object) -> bool:
    return _is_a(value, "pandas", "DataFrame") or _is_a(value, "polars", "DataFrame")


def _is_zero_or_one(array: Any) -> bool:
    return (pa.types.is_integer(array.type) or pa.types.is_floating(array.type)) and set(array.unique().to_pylist()) <= {
        0,
        1,
        None,
    }


def _is_ranked(array: Any, cells: Any) -> bool:
    """Reports whether categories have an order that is not that of their values. pandas sorts by theirs even if unordered."""
    if (categories := getattr(getattr(cells, "dtype", None), "categories", None)) is not None:
        return not categories.is_monotonic_increasing
    return pa.types.is_dictionary(array.type) and bool(array.type.ordered)


def _is_faithful(array: Any, cells: Any) -> bool:
    """Reports whether Arrow has kept the cells' values. Of Python's objects, it cuts a datetime among dates to its day,
    encodes a string among bytes, and gives each dict the keys of all."""
    if getattr(array.type, "extension_name", "") == "pandas.period":  # its cells are only ordinals
        return False
    if getattr(cells, "dtype", "object") != "object":
        return True
    if pa.types.is_date(array.type) or pa.types.is_binary(array.type):
        return not any(issubclass(kind, str | datetime.datetime) for kind in set(map(type, cells)))
    return "struct<" not in str(array.type) or all(map(_has_same_keys, cells, array.to_pylist()))


def _has_same_keys(given: Any, kept: Any) -> bool:
    if isinstance(kept, dict):
        return len(given) == len(kept) and all(_has_same_keys(value, kept[key]) for key, value in dict(given).items())
    return not isinstance(kept, list) or all(map(_has_same_keys, given, kept))


def _column(name: str, cells: Any) -> tuple[pa.Field, Any]:
    """Converts a column. Cells of several types go as JSON, and a stand-in takes the place of any others."""
    with contextlib.suppress(*_CONVERSION_ERRORS):
        if isinstance(cells, pa.Array | pa.ChunkedArray):
            array = cells
        elif hasattr(cells, "__dlpack_device__") and not hasattr(cells, "__array_interface__"):
            array = pa.array(sys.modules["numpy"].from_dlpack(cells))
        else:
            array = pa.array(cells, from_pandas=True)
        if name.startswith("label__") and _is_zero_or_one(array):
            array = array.cast(pa.bool_())
        if array is cells or _is_faithful(array, cells):
            return pa.field(name, array.type, metadata={RANKED_KEY: b""} if _is_ranked(array, cells) else None), array
    try:
        texts = [None if isinstance(cell, float) and cell != cell else encode_value(cell) for cell in cells]
        return pa.field(name, pa.large_string(), metadata={JSON_KEY: b""}), pa.array(texts, pa.large_string())
    except (errors.ArgumentError, UnicodeError) as error:
        return pa.field(name, pa.null(), metadata={REFUSAL_KEY: str(error)}), pa.nulls(len(cells))


def _table(columns: Any) -> pa.Table:
    converted = [_column(str(name), cells) for name, cells in columns]
    if len({len(array) for _, array in converted}) > 1:
        raise errors.ArgumentError("the columns of a frame must have one length")
    return pa.Table.from_arrays([array for _, array in converted], schema=pa.schema([field for field, _ in converted]))


def nullable_name(integers: object) -> str:
    """Names the dtype of pandas that has the same integers, and null."""
    return str(integers).title().replace("Uint", "UInt")


def column_to_pandas(field: pa.Field, cells: Any) -> Any:
    """Gives lists, maps and values of several types as Python objects, and keeps integers exact beside a null."""
    import pandas as pd

    if JSON_KEY in (field.metadata or ()) or pa.types.is_nested(field.type) or isinstance(field.type, pa.BaseExtensionType):
        return pd.Series(column_to_list(field, cells), dtype=object)
    if pa.types.is_integer(field.type) and cells.null_count:
        return cells.to_pandas(types_mapper=lambda t: pd.api.types.pandas_dtype(nullable_name(t)))
    return cells.to_pandas()


def _untagged(entries: dict[str, Any]) -> Any:
    return float(entries["$float"]) if entries.keys() == {"$float"} else entries


def column_to_list(field: pa.Field, cells: Any) -> list[Any]:
    values: list[Any] = cells.to_pylist()
    if JSON_KEY in (field.metadata or ()):
        return [None if text is None else json.loads(text, object_hook=_untagged) for text in values]
    return values


class ArrowSource:
    """A frame as it was when it was given. Subclasses keep that of another library beside its Arrow form."""

    library = "arrow"

    def __init__(self, table: pa.Table) -> None:
        # pyarrow cannot take rows from views.
        plain = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}
        schema = pa.schema([field.with_type(plain.get(str(field.type), field.type)) for field in table.schema])
        self.table = table if schema == table.schema else table.cast(schema)

    def take(self, rows: pa.Array, added: pa.RecordBatch) -> Frame:
        """Returns some rows, with columns that replace those of their names."""
        taken = self.table.take(rows)
        for field, cells in zip(added.schema, added.columns):
            at = taken.schema.get_field_index(field.name)
            taken = taken.append_column(field, cells) if at < 0 else taken.set_column(at, field, cells)
        return taken

    def has_null(self, *names: str) -> bool:
        return any(self.table[name].null_count for name in names)

    def like(self, table: pa.Table) -> "ArrowSource":
        """Returns a table as a source of this library."""
        return ArrowSource(table)


class PolarsSource(ArrowSource):
    library = "polars"

    def __init__(self, frame: Frame) -> None:
        self.frame = frame.clone()
        super().__init__(_table((s.name, s.to_list() if self.lacks_arrow_type(s.dtype) else s.to_arrow()) for s in frame))

    @staticmethod
    def lacks_arrow_type(dtype: object) -> bool:
        return re.search(r"\b(Object|U?Int128)\b", str(dtype)) is not None

    def take(self, rows: pa.Array, added: pa.RecordBatch) -> Frame:
        polars = sys.modules["polars"]
        taken = self.frame[polars.from_arrow(rows)]
        return taken.with_columns(polars.from_arrow(added)) if added.num_columns else taken

    def like(self, table: pa.Table) -> ArrowSource:
        return PolarsSource(sys.modules["polars"].from_arrow(table))


def copies_on_write() -> bool:
    """Reports whether pandas copies a frame's memory before it changes what another frame shares."""
    pandas = sys.modules["pandas"]
    return int(pandas.__version__.split(".")[0]) >= 3 or getattr(pandas.options.mode, "copy_on_write", False) is True


@functools.cache
def _block_assembler() -> Any:
    """Returns the function that makes a DataFrame of its blocks, which pandas has from version 3."""
    with contextlib.suppress(ImportError):
        from pandas.api.internals import create_dataframe_from_blocks

        return create_dataframe_from_blocks
    return None


@functools.cache
def _threads_of(_process: int) -> ThreadPoolExecutor:
    """Starting threads takes as long as they take to copy a million rows. A forked process has none of its parent's."""
    return ThreadPoolExecutor(min(os.cpu_count() or 1, 16), "gfqlc")


class PandasSource(ArrowSource):
    library = "pandas"
    # From this many rows on, columns are taken on all cores.
    _MANY_ROWS = 1 << 17

    def __init__(self, frame: Frame) -> None:
        self.frame = frame.copy(deep=not copies_on_write())
        super().__init__(_table(self.frame.items()))
        self.dtypes = dict(zip(self.table.column_names, self.frame.dtypes))
        index = self.frame.index
        self._counts_rows = isinstance(index, sys.modules["pandas"].RangeIndex) and (index.start, index.step) == (0, 1)
        self._last_layout: tuple[object, Any, Any] = None, None, None

    @staticmethod
    def array_of(field: pa.Field, cells: pa.Array) -> Any:
        """Is `column_to_pandas` without the Series, which takes longer to make than a small query to run."""
        if not cells.null_count and field.type in (pa.bool_(), pa.int64(), pa.float64()):
            return cells.to_numpy(zero_copy_only=False, writable=True)
        column = column_to_pandas(field, cells)
        return column.to_numpy(copy=True) if _is_a(column.dtype, "numpy", "dtype") else column.array

    def take(self, rows: pa.Array, added: pa.RecordBatch) -> Frame:
        return self.select(
            rows.to_numpy(), {field.name: self.array_of(field, cells) for field, cells in zip(added.schema, added.columns)}
        )

    def select(self, positions: Any, added: dict[str, Any], *, first: tuple[str, ...] = (), renumber: bool = False) -> Frame:
        """Is `take` with arrays. It moves some columns to the front, if there are such, and may give the rows a new index."""
        pd = sys.modules["pandas"]
        if renumber:
            index = pd.RangeIndex(len(positions))
        elif self._counts_rows:
            index = pd.Index(positions.copy(), name=self.frame.index.name, copy=False)
        else:
            index = self.frame.index.take(positions)
        if not added and not first:
            columns, order = self.frame.columns, None
        else:
            columns, order = self._layout(tuple(added), first)
        if len(positions) < self._MANY_ROWS and (assemble := _block_assembler()) and not added.keys() & self.dtypes.keys():
            return self._take_blocks(assemble, positions, list(added.values()), index, columns, order)
        arrays = dict(zip(self.dtypes, self._take_columns(positions))) | added
        in_order = list(arrays.values()) if order is None else [*map(list(arrays.values()).__getitem__, order.argsort())]
        series = {at: pd.Series(array, index, array.dtype, copy=False) for at, array in enumerate(in_order)}
        taken = pd.DataFrame(series, copy=False)
        taken.columns = columns
        return taken

    def _layout(self, added: tuple[str, ...], first: tuple[str, ...]) -> tuple[Any, Any]:
        """Returns the labels of a result's columns, and the place there of each of the frame's and then each new one."""
        import numpy as np

        key, columns, order = self._last_layout
        if key != (added, first):
            new = [name for name in added if name not in self.dtypes]
            names = [*self.dtypes, *new]
            by = sorted(range(len(names)), key=lambda at: first.index(names[at]) if names[at] in first else len(first))
            columns = self.frame.columns.append(sys.modules["pandas"].Index(new)) if new else self.frame.columns
            columns, order = columns.take(by), np.argsort(by)
            self._last_layout = (added, first), columns, order
        return columns, order

    def _take_blocks(self, assemble: Any, positions: Any, added: list[Any], index: Any, columns: Any, order: Any) -> Frame:
        """Takes a few rows in microseconds, where `DataFrame.take` and each assignment of a column need tens or hundreds."""
        blocks = []
        for block in self.frame._mgr.blocks:
            cells, places = block.values, block.mgr_locs.as_array
            blocks.append(
                (
                    cells.take(positions, axis=1) if cells.ndim == 2 else cells.take(positions),
                    places if order is None else order[places],
                )
            )
        for at, cells in enumerate(added, len(self.dtypes)):
            blocks.append((cells.reshape(1, -1) if _is_a(cells, "numpy", "ndarray") else cells, order[at : at + 1]))
        return assemble(blocks, index, columns.view())

    def take_optional(self, rows: pa.Array) -> Frame:
        """Takes rows of which some may be null, with a new index."""
        if not rows.null_count:
            return self.frame.take(rows.to_numpy()).reset_index(drop=True)
        exact = {name: nullable_name(dtype) for name, dtype in self.frame.dtypes.items() if re.fullmatch(r"u?int\d+", str(dtype))}
        return self.frame.astype(exact).reset_index(drop=True).reindex(rows.fill_null(-1).to_numpy()).reset_index(drop=True)

    def _take_columns(self, positions: Any) -> list[Any]:
        import numpy as np

        arrays = [column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array for _, column in self.frame.items()]
        if len(positions) < (step := self._MANY_ROWS):
            return [cells.take(positions) for cells in arrays]
        tasks: list[Any] = []
        pool = _threads_of(os.getpid())

        def start(cells: Any) -> Any:
            if not isinstance(cells, np.ndarray) or cells.dtype == object:
                return pool.submit(cells.take, positions).result
            taken: Any = np.empty(len(positions), cells.dtype)
            for at in range(0, len(positions), step):  # the mode "clip" spares NumPy a copy
                tasks.append(pool.submit(cells.take, positions[at : at + step], None, taken[at : at + step], "clip"))
            return lambda: taken

        results = [start(cells) for cells in arrays]
        for task in tasks:
            task.result()
        return [result() for result in results]

    def like(self, table: pa.Table) -> ArrowSource:
        columns = {field.name: column_to_pandas(field, cells) for field, cells in zip(table.schema, table.columns)}
        return PandasSource(sys.modules["pandas"].DataFrame(columns, copy=False))


class DeviceSource:
    """A frame with columns on a GPU. It is read once, so answers are not taken from it."""

    library = "arrow"

    def __init__(self, parts: list[tuple[str, Any]], on_host: pa.Table | None = None) -> None:
        #: Each part is a column with its name, or a whole table with none.
        self.parts, self.table = parts, on_host


Source = ArrowSource | DeviceSource


class _DeviceArray(ctypes.Structure):
    _fields_ = (("array", ctypes.c_int64 * 10), ("device_id", ctypes.c_int64), ("device_type", ctypes.c_int32))


def _is_on_gpu(value: Any) -> bool:
    if isinstance(value, pa.Array | pa.RecordBatch):
        return not getattr(value, "is_cpu", True)
    if hasattr(value, "__arrow_c_device_array__"):
        _, array = value.__arrow_c_device_array__()
        return bool(_DeviceArray.from_address(capsule_pointer(array, b"arrow_device_array")).device_type != _CPU)
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] != _CPU


def _is_boolean_tensor(cells: Any) -> bool:
    return str(getattr(cells, "dtype", "")) in ("bool", "torch.bool") and _is_on_gpu(cells)


def _on_host(tensor: Any) -> Any:
    """A graph's booleans are built on the host, from a bit each. This is PyTorch's way there, or else CuPy's."""
    return tensor.cpu() if hasattr(tensor, "cpu") else tensor.get()


def source_of(frame: Frame) -> Source:
    if _is_a(frame, "pandas", "DataFrame"):
        return PandasSource(frame)
    if _is_a(frame, "polars", "DataFrame"):
        return PolarsSource(frame)
    if isinstance(frame, Mapping):
        frame = {name: _on_host(cells) if _is_boolean_tensor(cells) else cells for name, cells in frame.items()}
        on_gpu = {name: cells for name, cells in frame.items() if _is_on_gpu(cells)}
        on_host = _table((name, cells) for name, cells in frame.items() if name not in on_gpu)
        return DeviceSource(list(on_gpu.items()), on_host) if on_gpu else ArrowSource(on_host)
    if _is_on_gpu(frame):
        return DeviceSource([("", frame)])
    if type(frame).__name__ != "Series" and (hasattr(frame, "__arrow_c_stream__") or hasattr(frame, "__arrow_c_array__")):
        return ArrowSource(pa.table(frame))
    kind = type(frame).__name__
    advice = {"LazyFrame": "; call its `collect()`", "Series": "; call its `to_frame()`"}.get(kind, "")
    raise TypeError(f"expected a pandas, polars or Arrow frame, or a dict of columns, and got a {kind}{advice}")


def endpoints_of(edges: Source, source: str, destination: str, node: str) -> Source:
    """Returns the nodes of a graph that has only edges. On the host they are in order of appearance, sources first."""
    if isinstance(edges, DeviceSource):
        ends = [cells for name, cells in edges.parts if name in (source, destination)]
        arrays = sys.modules[type(ends[0]).__module__.partition(".")[0]] if len(ends) == 2 else None
        if arrays is None or not hasattr(arrays, "concatenate"):
            raise errors.ArgumentError("edges on the GPU need a frame of nodes, unless both endpoints are tensors")
        return DeviceSource([(node, arrays.unique(arrays.concatenate(ends)))])
    for name in (source, destination):
        if edges.table.column_names.count(name) != 1:
            raise errors.ArgumentError(f"the edges need one column `{name}`; they have {edges.table.column_names}")
    ends = [edges.table[name] for name in (source, destination)]
    ends = [end.cast(end.type.value_type) if pa.types.is_dictionary(end.type) else end for end in ends]
    try:
        keys = pa.concat_tables([pa.table({node: end}) for end in ends], promote_options="permissive")[node]
    except pa.ArrowException:
        raise errors.DataError(f"`{source}` is of type {ends[0].type}, and `{destination}` of {ends[1].type}") from None
    if pa.types.is_nested(keys.type) or any(
        JSON_KEY in (edges.table.field(name).metadata or ()) for name in (source, destination)
    ):
        raise errors.UnsupportedError("the endpoints are of several types, or are collections; make them all strings")
    if isinstance(keys.type, pa.BaseExtensionType):
        unique = pa.ExtensionArray.from_storage(keys.type, keys.cast(keys.type.storage_type).unique().drop_null())
    else:
        unique = keys.unique().drop_null()
    return edges.like(pa.table({node: unique}))


def export(*sources: Source | None) -> tuple["ctypes.Array[Columns]", int]:
    """Returns the arguments for some frames, numbered from 0. The array keeps their capsules alive."""
    columns, capsules = [], []

    def pointer(capsule: object, name: bytes) -> int:
        capsules.append(capsule)
        return capsule_pointer(capsule, name)

    for frame, source in enumerate(sources):
        for name, part in source.parts if isinstance(source, DeviceSource) else ():
            if hasattr(part, "__arrow_c_device_array__"):
                schema, array = part.__arrow_c_device_array__()
                pointers = pointer(schema, b"arrow_schema"), pointer(array, b"arrow_device_array")
                columns.append(Columns(frame, _ARROW_DEVICE, c_text(name), *pointers))
            else:
                tensor = pointer(part.__dlpack__(stream=_LEGACY_STREAM), b"dltensor")
                columns.append(Columns(frame, _DLPACK, c_text(name), None, tensor))
        if source is not None and source.table is not None:
            stream = pointer(source.table.__arrow_c_stream__(), b"arrow_array_stream")
            columns.append(Columns(frame, _ARROW_STREAM, None, None, stream))
    exported = (Columns * len(columns))(*columns)
    exported.capsules = capsules  # type: ignore[attr-defined]
    return exported, len(columns)
