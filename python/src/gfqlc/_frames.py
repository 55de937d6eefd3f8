"""Hands the frames of each library to libgfqlc, and takes rows from them. No library is imported for a caller who lacks it."""

import contextlib
import ctypes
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
JSON_KEY, REFUSAL_KEY, ROWS_KEY = b"gfqlc.json", b"gfqlc.refusal", b"gfqlc.rows"

_ARROW_STREAM, _ARROW_DEVICE, _DLPACK = 1, 2, 3
_CPU, _LEGACY_STREAM = 1, 1
_CONVERSION_ERRORS = (pa.ArrowException, OverflowError, TypeError, ValueError)


def _is_a(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def is_dataframe(value: object) -> bool:
    return _is_a(value, "pandas", "DataFrame") or _is_a(value, "polars", "DataFrame")


def _column(name: str, cells: Any) -> tuple[pa.Field, Any]:
    """Converts a column. Cells of several types go as JSON, and a stand-in takes the place of any others."""
    with contextlib.suppress(*_CONVERSION_ERRORS):
        if isinstance(cells, pa.Array | pa.ChunkedArray):
            array = cells
        elif hasattr(cells, "__dlpack_device__") and not hasattr(cells, "__array_interface__"):
            array = pa.array(sys.modules["numpy"].from_dlpack(cells))
        else:
            array = pa.array(cells, from_pandas=True)
        if getattr(array.type, "extension_name", "") != "pandas.period":  # its cells are only ordinals
            return pa.field(name, array.type), array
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

    if JSON_KEY in (field.metadata or ()) or pa.types.is_nested(field.type):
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

    def like(self, table: pa.Table) -> "ArrowSource":
        """Returns a table as a source of this library."""
        return ArrowSource(table)


class PolarsSource(ArrowSource):
    library = "polars"

    def __init__(self, frame: Frame) -> None:
        self.frame = frame.clone()
        objects = sys.modules["polars"].Object
        super().__init__(_table((s.name, s.to_list() if s.dtype == objects else s.to_arrow()) for s in frame))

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


class PandasSource(ArrowSource):
    library = "pandas"
    # From this many rows on, columns are taken on all cores.
    _MANY_ROWS = 1 << 17

    def __init__(self, frame: Frame) -> None:
        self.frame = frame.copy(deep=not copies_on_write())
        super().__init__(_table(self.frame.items()))

    def take(self, rows: pa.Array, added: pa.RecordBatch) -> Frame:
        positions = rows.to_numpy()
        taken = self.frame.take(positions) if len(positions) < self._MANY_ROWS else self._take_many(positions)
        for field, cells in zip(added.schema, added.columns):
            taken[field.name] = column_to_pandas(field, cells).set_axis(taken.index)
        return taken

    def take_optional(self, rows: pa.Array) -> Frame:
        """Takes rows of which some may be null, with a new index."""
        if not rows.null_count:
            return self.frame.take(rows.to_numpy()).reset_index(drop=True)
        exact = {name: nullable_name(dtype) for name, dtype in self.frame.dtypes.items() if re.fullmatch(r"u?int\d+", str(dtype))}
        return self.frame.astype(exact).reset_index(drop=True).reindex(rows.fill_null(-1).to_numpy()).reset_index(drop=True)

    def _take_many(self, positions: Any) -> Frame:
        import numpy as np
        import pandas as pd

        step, tasks = self._MANY_ROWS, []
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:

            def start(column: Any) -> Any:
                if not isinstance(column.dtype, np.dtype) or column.dtype == object:
                    return pool.submit(column.array.take, positions).result
                cells = column.to_numpy()
                taken: Any = np.empty(len(positions), column.dtype)
                for at in range(0, len(positions), step):  # the mode "clip" spares NumPy a copy
                    tasks.append(pool.submit(cells.take, positions[at : at + step], None, taken[at : at + step], "clip"))
                return lambda: taken

            results = [start(column) for _, column in self.frame.items()]
            index = self.frame.index
            counts_rows = isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1)
            index = pd.Index(positions, name=index.name, copy=False) if counts_rows else index.take(positions)
        for task in tasks:
            task.result()
        pairs = zip(results, self.frame.dtypes)
        columns = {i: pd.Series(result(), index, dtype, copy=False) for i, (result, dtype) in enumerate(pairs)}
        taken = pd.DataFrame(columns, copy=False)
        taken.columns = self.frame.columns
        return taken

    def like(self, table: pa.Table) -> ArrowSource:
        return PandasSource(table.to_pandas())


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


def source_of(frame: Frame) -> Source:
    if _is_a(frame, "pandas", "DataFrame"):
        return PandasSource(frame)
    if _is_a(frame, "polars", "DataFrame"):
        return PolarsSource(frame)
    if isinstance(frame, Mapping):
        on_gpu = {name: cells for name, cells in frame.items() if _is_on_gpu(cells)}
        on_host = _table((name, cells) for name, cells in frame.items() if name not in on_gpu)
        return DeviceSource(list(on_gpu.items()), on_host) if on_gpu else ArrowSource(on_host)
    if _is_on_gpu(frame):
        return DeviceSource([("", frame)])
    if hasattr(frame, "__arrow_c_stream__") or hasattr(frame, "__arrow_c_array__"):
        return ArrowSource(pa.table(frame))
    raise TypeError(f"expected a pandas, polars or Arrow frame, or a dict of columns, and got a {type(frame).__name__}")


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
    if any(JSON_KEY in (edges.table.field(name).metadata or ()) for name in (source, destination)):
        raise errors.UnsupportedError("the keys of nodes must be of one type")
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
