"""Turns the calls of a Plottable into queries, and their answers into what pygraphistry would return."""

import copy
import functools
import itertools
import math
import re
from collections.abc import Callable
from typing import Any

from gfqlc import errors
from gfqlc._chains import Wire, layout_of_text, layout_of_wire, refusal, wire_of
from gfqlc._frames import Frame, is_dataframe
from gfqlc._graph import Params, _warn_of
from gfqlc._library import Device
from gfqlc._loaded import LoadedGraph, LoadedGraphs
from gfqlc._plottable import Plottable, frame_of, side_of
from gfqlc._results import Subgraph
from gfqlc._values import encode_query

# Builds of the time zone database differ before 1970, where some merge zones that have agreed since.
_EARLY_YEAR = r"(?:0\d\d|1[0-8]\d|19[0-6])\d"
_EARLY_ZONED_TIME = re.compile(rf"""datetime\(\s*(?:['"]{_EARLY_YEAR}[^'"]*\[|{{[^}}]*year:\s*{_EARLY_YEAR}\b[^}}]*['"]\w+/)""")


def _is_valid(g: Plottable, query: Any, **options: Any) -> bool:
    """Asks pygraphistry, which has the last word on what is valid GFQL. Its older versions cannot be asked."""
    try:
        g.gfql_validate(query, strict=False, **options)
    except Exception:
        return False
    return True


@functools.cache
def _unsupported(kind: type) -> type:
    return type("UnsupportedQuery", (kind, NotImplementedError), {})


def _translated(error: errors.Error, *, may_be_valid: bool = False) -> Exception:
    """Returns an error as pygraphistry's class for it.

    pygraphistry finds many mistakes only as it runs, and gives meaning to some that gfqlc finds. So where it has not
    objected, the error is a NotImplementedError too.
    """
    from graphistry.compute import exceptions

    kinds = {
        "G00": (exceptions.GFQLSyntaxError, "invalid-cypher-syntax"),
        "G0204": (exceptions.GFQLSchemaError, "column-not-found"),
        "G0304": (exceptions.GFQLSchemaError, "incompatible-column-type"),
        "G03": (exceptions.GFQLTypeError, "type-mismatch"),
        "G": (exceptions.GFQLValidationError, "invalid-chain-type"),
        "": (exceptions.GFQLTypeError, "invalid-predicate-value"),
    }
    kind, code = next(found for prefix, found in kinds.items() if error.code.startswith(prefix))
    message = str(error)
    if may_be_valid:
        kind, message = _unsupported(kind), f"gfqlc does not support this query, though engine='pandas' may: {error}"
    translated: Exception = kind(code, message, line=error.line, column=error.column)
    return translated


def _key_of(g: Plottable) -> Any:
    return "id" if g._node is None else g._node


def _strictness(g: Plottable, strict: Any) -> str:
    if getattr(g, "_gfql_schema", None) is not None:
        raise refusal("a bound GraphSchema")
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
            raise refusal("policies, since a query is one kernel")
        if index_policy not in (None, "off", "use", "auto", "force"):
            raise errors.ArgumentError(f"index_policy must be one of 'off', 'use', 'auto', 'force'; got {index_policy!r}")
        if not isinstance(query, str):
            if language is not None or params is not None:
                raise errors.ArgumentError("language and params are only supported when query is a string")
        elif where:
            raise errors.ArgumentError("where cannot be combined with string queries")
        elif language not in (None, "cypher"):
            raise refusal("any language but Cypher")
        elif _EARLY_ZONED_TIME.search(query):
            raise refusal("a time before 1970 in a named zone, whose offset depends on the time zone database")
        wire = query if isinstance(query, str) else wire_of(query, where, output)
        if wire == {"type": "Chain", "chain": []} and query == []:
            return g
        strictness = "strict" if validate and strict is None else _strictness(g, strict)
        return self._run(g, wire, params, strictness, lambda: _is_valid(g, query, where=where, params=params))

    def hop(self, g: Plottable, nodes: Frame | None = None, hops: int | None = 1, **options: Any) -> Plottable:
        options = {name: value for name, value in options.items() if value is not None}
        for name, frame in ("nodes", nodes), ("target_wave_front", options.get("target_wave_front")):
            if frame is not None:
                options[name] = frame[_key_of(g)]
        most = options.pop("max_hops", hops)
        options |= {"to_fixed_point": True} if most is None else {"max_hops": most}
        if options.get("to_fixed_point"):
            options.pop("max_hops", None)
        elif most == 0:
            options.setdefault("min_hops", 0)
        if options.get("output_min_hops", 0) > options.get("max_hops", math.inf):
            raise errors.ArgumentError(f"output_min_hops ({options['output_min_hops']}) cannot exceed max_hops ({most})")
        if options.get("output_max_hops", math.inf) < options.get("min_hops", 0):
            raise errors.ArgumentError(f"output_max_hops ({options['output_max_hops']}) cannot be below min_hops")
        for option, frame in ("label_node_hops", g._nodes), ("label_edge_hops", g._edges):
            if option in options and frame is not None:
                names = itertools.chain([options[option]], (f"{options[option]}_{i}" for i in itertools.count(1)))
                options[option] = next(name for name in names if name not in frame.columns)
        is_plain = options.get("direction") != "undirected" and not options.keys() & {"label_node_hops", "output_min_hops"}
        if nodes is None:
            options.pop("return_as_wave_front", None)  # pygraphistry leaves out only seeds that it was given
        elif is_plain and options.get("min_hops", 1) > 1:
            options["return_as_wave_front"] = True  # pygraphistry then leaves the seeds out
        call = {"type": "Call", "function": "hop", "params": options}
        return self._run(g, {"type": "Chain", "chain": [call]}, None, "strict")

    def _graph(self, g: Plottable) -> LoadedGraph:
        edges, names = g._edges, (g._source, g._destination, _key_of(g))
        if not all(frame is None or is_dataframe(frame) for frame in (edges, g._nodes)):
            raise refusal("a Plottable whose frames are neither pandas' nor polars'")
        if edges is None and g._nodes is not None:
            if (kind := type(g._nodes)) not in self._no_edges:
                self._no_edges[kind] = kind({"src": [], "dst": []})
            edges, names = self._no_edges[kind], ("src", "dst", g._node)
        if edges is None or None in names or (g._nodes is not None and g._node is None):
            raise refusal("a graph without frames, or whose source, destination or node is not bound to a column")
        try:
            return self._graphs.of(edges, g._nodes, *map(str, names))
        except (errors.ArgumentError, errors.DataError) as error:
            raise refusal(f"this graph ({error})") from error

    def _run(
        self, g: Plottable, query: str | Wire, params: Params | None, strictness: str, is_valid: Callable[[], bool] | None = None
    ) -> Plottable:
        """Without `is_valid`, the call is `hop`."""
        graph = self._graph(g)
        graph = graph.distinct or graph
        try:
            answer, absent = graph._query(*encode_query(query), params, None)
        except errors.DataError as error:
            if error.code == "duplicate key" and graph.drop_repeats():
                return self._run(g, query, params, strictness, is_valid)
            raise refusal(f"this graph ({error})") from error
        except (errors.QueryError, errors.ExecutionError) as error:
            may_be_valid = isinstance(error, errors.QueryError) or error.code in ("overflow", "type", "argument")
            if may_be_valid and is_valid is not None and is_valid():
                raise _translated(error, may_be_valid=True) from error
            raise _translated(error) from error
        if absent and strictness == "strict":
            raise _translated(errors.QueryError(f"the graph has no `{absent[0]}`", "G0204"))
        layout = layout_of_text(query) if isinstance(query, str) else layout_of_wire(query)
        if g._nodes is None and graph._origin.frames["edges"].has_null(str(g._source), str(g._destination)):
            raise refusal("null endpoints without a frame of nodes, of which pygraphistry makes a node")
        if graph.is_distinct and not layout.traverses:
            raise refusal("repeated rows of nodes in a query that does not start by following edges")
        if layout.sees_dangling and graph.describe()["skipped"]:
            raise refusal("this query on a graph with edges whose endpoints are not among the nodes")
        if strictness == "warn":
            _warn_of(absent, 4)
        result = copy.copy(g)
        result._node = _key_of(g)
        if not isinstance(answer, Subgraph):
            result._nodes = frame_of(answer, result, layout)
            result._edges = (g._nodes if g._edges is None else g._edges)[:0]
            return result
        result._nodes = side_of(answer, "nodes", result, layout)
        result._edges = None if g._edges is None else side_of(answer, "edges", result, layout)
        return result
