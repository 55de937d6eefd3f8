"""Turns the calls of a Plottable into queries, and their answers into what pygraphistry would return."""

import contextlib
import copy
import itertools
import re
from typing import Any

import pyarrow as pa

from gfqlc import errors
from gfqlc._frames import Frame, PandasSource, is_dataframe
from gfqlc._graph import Graph, Params, _warn_of
from gfqlc._library import Device
from gfqlc._loaded import LoadedGraphs
from gfqlc._results import Rows, Subgraph
from gfqlc._values import encode_query

Plottable = Any


def _refuse(what: str) -> errors.UnsupportedError:
    return errors.UnsupportedError(f"gfqlc does not support {what}; use engine='pandas'")


def is_about_indexes(query: Any) -> bool:
    if isinstance(query, str):
        return re.match(r"(?i)\s*(CREATE|DROP|SHOW)\s+GFQL\b", query) is not None
    kind = query.get("type") if isinstance(query, dict) else type(query).__name__
    return kind in ("CreateIndex", "DropIndex", "ShowIndexes")


def _wire_of_step(step: Any) -> Any:
    """Passes a list of integers or strings on as it is. `to_json` takes two microseconds to check each."""
    if isinstance(step, dict):
        return step
    lists = {
        column: {"type": "IsIn", "options": test.options}
        for column, test in (getattr(step, "filter_dict", None) or {}).items()
        if type(test).__name__ == "IsIn" and set(map(type, test.options)) <= {int, str}
    }
    if not lists:
        return step.to_json()
    rest = copy.copy(step)
    rest.filter_dict = step.filter_dict | dict.fromkeys(lists, 0)
    wire = rest.to_json()
    wire["filter_dict"] |= lists
    return wire


def _wire_of(query: Any, where: Any, output: str | None) -> dict[str, Any]:
    """Returns any of the forms that `gfql` takes as a Chain or a Let."""
    wire: dict[str, Any]
    if isinstance(query, list):
        wire = {"type": "Chain", "chain": [_wire_of_step(step) for step in query]}
    elif isinstance(query, dict) and "chain" in query:
        wire = _wire_of(query["chain"], query.get("where"), None)
    elif isinstance(query, dict):
        wire = dict(query) if isinstance(query.get("type"), str) else {"type": "Let", "bindings": query}
    elif hasattr(query, "to_json"):
        wire = query.to_json()
    else:
        raise TypeError(f"Query must be ASTObject, List[ASTObject], Chain, ASTLet, dict, or string. Got {type(query).__name__}")
    if wire["type"] == "Let":
        if where:
            raise errors.ArgumentError("where must be provided inside dict chain under the 'where' key")
        return wire | {"output": output} if wire["bindings"] else {"type": "Chain", "chain": []}
    if wire["type"] != "Chain":
        wire = {"type": "Chain", "chain": [wire]}
    if where:
        from graphistry.compute.gfql.same_path_types import normalize_where_entries, where_to_json

        if wire.get("where"):
            raise errors.ArgumentError("where provided for Chain that already includes where")
        wire["where"] = where_to_json(normalize_where_entries(where))
    return wire


def _sees_only_matches(query: Any) -> bool:
    """Reports whether a query surely comes to edges only through matches, which a dangling edge is never part of."""
    if isinstance(query, str):
        return re.search(r"(?i)\b(CALL|CHAIN)\b|GRAPH\s*{\s*}", query) is None
    if isinstance(query, list):
        return bool(query) and _sees_only_matches(query[0])
    wire = query if isinstance(query, dict) else query.to_json()
    match wire.get("type", "Chain"):
        case "Chain":
            return _sees_only_matches(wire["chain"])
        case "Let":
            return all(map(_sees_only_matches, wire["bindings"].values()))
        case "Call":
            return wire["function"] in ("hop", "rows") and wire.get("params", {}).get("table") != "edges"
    return True


def _translated(error: errors.Error) -> Exception:
    """Returns an error as pygraphistry's class for it."""
    from graphistry.compute import exceptions

    if isinstance(error, errors.DataError):
        return _refuse(f"this graph ({error})")
    kinds = {
        "G00": (exceptions.GFQLSyntaxError, "invalid-cypher-syntax"),
        "G0204": (exceptions.GFQLSchemaError, "column-not-found"),
        "G0304": (exceptions.GFQLSchemaError, "incompatible-column-type"),
        "G03": (exceptions.GFQLTypeError, "type-mismatch"),
        "G": (exceptions.GFQLValidationError, "invalid-chain-type"),
        "": (exceptions.GFQLTypeError, "invalid-predicate-value"),
    }
    kind, code = next(found for prefix, found in kinds.items() if error.code.startswith(prefix))
    translated: Exception = kind(code, str(error), line=error.line, column=error.column)
    return translated


def _strictness(g: Plottable, strict: Any) -> str:
    if getattr(g, "_gfql_schema", None) is not None:
        raise _refuse("a bound GraphSchema")
    level = {None: "warn", True: "strict", False: "quiet"}.get(strict, strict)
    if level not in ("strict", "warn", "quiet"):
        raise errors.ArgumentError(f"strict must be None, a bool, 'strict', 'warn' or 'quiet'; got {strict!r}")
    return str(level)


class Engine:
    """Has the methods of a Plottable that `install` wraps."""

    def __init__(self, device: str | Device) -> None:
        self._graphs = LoadedGraphs(device)
        self._no_edges: dict[type, Frame] = {}

    def gfql(
        self,
        g: Plottable,
        query: Any,
        output: str | None = None,
        policy: Any = None,
        where: Any = None,
        language: str | None = None,
        params: Params | None = None,
        strict: Any = None,
        validate: bool = False,
        shortest_path_backend: str = "auto",
        index_policy: str | None = None,
    ) -> Plottable:
        """A query is always validated, and the last two arguments only tune pygraphistry's own engines."""
        if policy:
            raise _refuse("policies, since a query is one kernel")
        if not isinstance(query, str):
            if language is not None or params is not None:
                raise errors.ArgumentError("language and params are only supported when query is a string")
            query = _wire_of(query, where, output)
        elif where:
            raise errors.ArgumentError("where cannot be combined with string queries")
        elif language not in (None, "cypher"):
            raise _refuse("any language but Cypher")
        return self._run(g, query, params, "strict" if validate and strict is None else _strictness(g, strict))

    def hop(self, g: Plottable, nodes: Frame | None = None, hops: int | None = 1, **options: Any) -> Plottable:
        options = {name: value for name, value in options.items() if value is not None}
        for name, frame in ("nodes", nodes), ("target_wave_front", options.get("target_wave_front")):
            if frame is not None:
                options[name] = frame[g._node or "id"]
        most = options.pop("max_hops", hops)
        options |= {"to_fixed_point": True} if most is None else {"max_hops": most}
        if options.get("to_fixed_point"):
            options.pop("max_hops", None)
        elif most == 0:
            options.setdefault("min_hops", 0)
        for option, frame in ("label_node_hops", g._nodes), ("label_edge_hops", g._edges):
            if option in options and frame is not None:
                names = itertools.chain([options[option]], (f"{options[option]}_{i}" for i in itertools.count(1)))
                options[option] = next(name for name in names if name not in frame.columns)
        is_plain = options.get("direction") != "undirected" and not options.keys() & {"label_node_hops", "output_min_hops"}
        if is_plain and options.get("min_hops", 1) > 1:
            options["return_as_wave_front"] = True  # pygraphistry then leaves the seeds out
        call = {"type": "Call", "function": "hop", "params": options}
        result = self._run(g, {"type": "Chain", "chain": [call]}, None, "strict")
        if hasattr(result._nodes, "reset_index"):
            result._nodes, result._edges = result._nodes.reset_index(drop=True), result._edges.reset_index(drop=True)
            if label := options.get("label_node_hops"):
                result._nodes = result._nodes.astype({label: "Int64"})
        return result

    def _graph(self, g: Plottable) -> Graph:
        edges, names = g._edges, (g._source, g._destination, g._node or "id")
        if not all(frame is None or is_dataframe(frame) for frame in (edges, g._nodes)):
            raise _refuse("a Plottable whose frames are neither pandas' nor polars'")
        if edges is None and g._nodes is not None:
            if (kind := type(g._nodes)) not in self._no_edges:
                self._no_edges[kind] = kind({"src": [], "dst": []})
            edges, names = self._no_edges[kind], ("src", "dst", g._node)
        if edges is None or not all(isinstance(name, str) for name in names) or (g._nodes is not None and g._node is None):
            raise _refuse("a graph without frames, or whose source, destination or node is not bound to a column")
        return self._graphs.of(edges, g._nodes, *names)

    def _run(self, g: Plottable, query: str | dict[str, Any], params: Params | None, strictness: str) -> Plottable:
        try:
            graph = self._graph(g)
            answer, absent = graph._query(*encode_query(query), params, None)
            if absent and strictness == "strict":
                raise errors.QueryError(f"the graph has no `{absent[0]}`", "G0204")
        except (errors.QueryError, errors.ExecutionError, errors.DataError) as error:
            raise _translated(error) from error
        if not _sees_only_matches(query) and graph.describe()["skipped"]:
            raise _refuse("this query on a graph with edges whose endpoints are not among the nodes")
        if strictness == "warn":
            _warn_of(absent, 4)
        result = copy.copy(g)
        result._node = g._node or "id"
        if isinstance(answer, Subgraph):
            result._nodes, result._edges = answer.nodes, None if g._edges is None else answer.edges
        else:
            result._nodes, result._edges = _frame_of(answer, result), None if g._edges is None else g._edges[:0]
        return result


def _frame_of(rows: Rows, g: Plottable) -> Frame:
    """Gives a node or an edge the columns that pygraphistry does: the key, the properties, and then the labels."""
    frame, frames = rows.to_frame(), rows._origin.frames
    elements = {field.name + ".": source for field, _, source in rows._parts() if source is not None}
    if rows._origin.library == "pandas":
        frame = _with_dtypes(frame, rows)
    if not elements:
        return frame
    names = list(frame.columns)

    def place(name: str) -> tuple[int, int]:
        prefix = next((prefix for prefix in elements if name.startswith(prefix)), name)
        own = name.removeprefix(prefix)
        first = next(i for i, other in enumerate(names) if other.startswith(prefix)) if own else names.index(name)
        return first, -1 if own == g._node else int(own.startswith("label__") or own == "type")

    hidden = {
        f"{prefix}{name}"
        for prefix, source in elements.items()
        for name in ((g._source, g._destination, g._edge) if source is frames["edges"] else ("labels",))
    }
    return frame[sorted((name for name in names if name not in hidden), key=place) or names]


def _with_dtypes(frame: Frame, rows: Rows) -> Frame:
    """A column that has the name and the type of one of the graph's takes its dtype. Other integers with a null are
    floats in pygraphistry, which they become if that changes none."""
    given = {
        (field.name, field.type if field.type != pa.string() else pa.large_string()): dtype
        for source in rows._origin.frames.values()
        if isinstance(source, PandasSource)
        for field, dtype in zip(source.table.schema, source.frame.dtypes)
    }
    for field, cells, source in rows._parts():
        dtype = given.get((field.name.rpartition(".")[2], field.type))
        if source is None and dtype is not None and (dtype.kind == "O" or hasattr(dtype, "na_value")):
            frame[field.name] = frame[field.name].astype(dtype)
        elif source is None and pa.types.is_integer(field.type) and cells.null_count:
            with contextlib.suppress(pa.ArrowInvalid):
                frame[field.name] = cells.cast(pa.float64()).to_pandas()
    return frame
