"""Gives answers the columns, dtypes and index that pygraphistry's frames have."""

import contextlib
from typing import Any

import pyarrow as pa

from gfqlc._chains import Layout, refusal
from gfqlc._frames import JSON_KEY, Frame, PandasSource, column_to_list, column_to_pandas, nullable_name
from gfqlc._results import Rows, Subgraph

Plottable = Any

# pygraphistry knows these by name, and they are no properties to it.
_EDGE_STRUCTURE = {"s", "d", "src", "dst", "edge_id", "undirected"}
_NODE_STRUCTURE = {"labels", "label__<NA>", "label__None", "label__nan"}
_GIVEN_AS_TEXT = {"step", "node properties", "edge properties"}


def side_of(answer: Subgraph, side: str, g: Plottable, layout: Layout) -> Frame:
    """Returns the nodes or the edges."""
    batch, source = answer._batches[side], answer._origin.frames[side]
    key, ends = (g._node, ()) if side == "nodes" else (g._edge, (g._source, g._destination))
    names = batch.schema.names[1:]
    for name in names:
        if name == key or name in ends:
            raise refusal(f"adding a column `{name}` to the {side}, which have a binding to that name")
    if not isinstance(source, PandasSource):
        import polars

        frame = answer._frame(side)
        return frame.cast({name: polars.Int32 for name in names if name in layout.degrees}) if layout.degrees else frame
    added = {name: _added(batch.field(at), batch[at], layout) for at, name in enumerate(names, 1)}
    first = (str(key), *(names if layout.leading is None else layout.leading)) if layout.joined else ()
    return source.select(batch[0].to_numpy(), added, first=first, renumber=layout.joined or side in layout.renumbered)


def _added(field: pa.Field, cells: pa.Array, layout: Layout) -> Any:
    if field.name in layout.degrees and field.type == pa.int64() and not cells.null_count:
        return cells.to_numpy().astype("int32")
    if field.name in layout.hops and field.type == pa.int64():
        return column_to_pandas(field, cells).astype("Int64").array
    return PandasSource.array_of(field, cells)


def frame_of(rows: Rows, g: Plottable, layout: Layout) -> Frame:
    frame = rows.to_frame()
    if rows._origin.library == "pandas":
        for (field, cells, source), lineage in zip(rows._parts(), rows._lineages):
            if source is None and (column := _with_dtype(frame[field.name], field, cells, lineage, rows, layout)) is not None:
                frame[field.name] = column
    names = list(frame.columns)
    wanted = _with_fields(names, rows, g)
    if layout.joined and layout.table and rows._origin.library == "pandas":
        first = [g._node if layout.table == "nodes" else g._edge, *(layout.leading or ())]
        wanted.sort(key=lambda name: first.index(name) if name in first else len(first))
    if not wanted and len(names) and rows._origin.library == "pandas":  # an edge without fields is its text
        field, cells, _ = next(rows._parts())
        return type(frame)({field.name: ["[]" if row is not None else None for row in cells.to_pylist()]}, dtype=object)
    return frame if wanted == names or not wanted else frame[wanted]


def _with_fields(names: list[str], rows: Rows, g: Plottable) -> list[str]:
    """Gives a node or an edge the columns that pygraphistry does: the key, the properties, the labels and the type."""
    elements = {field.name + ".": source for field, _, source in rows._parts() if source is not None}
    own_columns = set(rows._stored().schema.names)
    places: dict[str, tuple[int, int]] = {}
    starts: dict[str, int] = {}
    for at, name in enumerate(names):
        prefix = next((prefix for prefix in elements if name.startswith(prefix)), None)
        if prefix is None:
            places[name] = at, 0
            continue
        source, own, start = elements[prefix], name.removeprefix(prefix), starts.setdefault(prefix, at)
        if source is rows._origin.frames["edges"]:
            key, hidden = g._edge, own in _EDGE_STRUCTURE
        else:
            is_number = own in source.table.column_names and str(source.table[own].type).startswith(
                ("int", "uint", "float", "double")
            )
            key, hidden = g._node, own in _NODE_STRUCTURE or own == "id" and not is_number
        if own == key or name in own_columns or not (hidden or own.startswith("__")):
            places[name] = start, -1 if own == key else 2 if own == "type" else int(own.startswith("label__"))
    return sorted(places, key=places.__getitem__)


def _with_dtype(column: Any, field: pa.Field, cells: pa.Array, lineage: dict[str, Any], rows: Rows, layout: Layout) -> Any:
    """Returns a column of rows with the dtype that pandas would have computed, or None if it has that."""
    import numpy as np
    import pandas as pd

    read = [_dtype_of(rows, **name) for name in lineage["reads"] or ()]
    dtypes, through = [dtype for dtype in read if dtype is not None], lineage["through"]
    is_number = pa.types.is_integer(field.type) or pa.types.is_floating(field.type)
    if field.name in layout.degrees + layout.hops and not dtypes:
        return _added(field, cells, layout)
    if len(dtypes) == 1 and through == "":
        (dtype,) = dtypes
        if dtype == "object" and lineage["grouped"]:  # `groupby` infers the dtype of its keys
            return column.astype(float) if pa.types.is_null(field.type) else None
        if dtype == "object":
            return pd.Series(column_to_list(field, cells), dtype=object)
        if isinstance(intervals := getattr(getattr(dtype, "categories", None), "dtype", dtype), pd.IntervalDtype):
            bounds = column_to_list(field, cells)  # a query has intervals as maps
            return pd.Series([each and pd.Interval(**each, closed=intervals.closed) for each in bounds], dtype=dtype)
        if not cells.null_count or dtype.kind in "mM" or not isinstance(dtype, np.dtype) and dtype != "str":
            return None if column.dtype == dtype else column.astype(dtype)
    elif len(dtypes) == 1 and through in ("min", "max", "sum") and dtypes[0].kind == column.dtype.kind in "mM":
        return column.astype(dtypes[0])
    elif any(hasattr(dtype, "numpy_dtype") for dtype in dtypes) and (is_number or pa.types.is_boolean(field.type)):
        name = {"bool": "boolean", "double": "Float64", "float": "Float32"}.get(str(field.type), nullable_name(field.type))
        return column.astype(name)
    if through in _GIVEN_AS_TEXT or 0 < cells.null_count == len(cells) and not lineage["grouped"]:
        return pd.Series(cells.to_pylist(), dtype=object)
    if pa.types.is_integer(field.type) and cells.null_count:
        with contextlib.suppress(pa.ArrowInvalid):  # integers beside a null are floats, if that changes none
            return cells.cast(pa.float64()).to_pandas()
    if JSON_KEY in (field.metadata or ()) and {float} <= set(map(type, column)) <= {float, int, type(None)}:
        if all(type(cell) is not int or cell.bit_length() <= 53 for cell in column):
            return column.astype(float)
    return None


def _dtype_of(rows: Rows, of_edges: bool, name: str) -> Any:
    source = rows._origin.frames["edges" if of_edges else "nodes"]
    return source.dtypes.get(name) if isinstance(source, PandasSource) else None
