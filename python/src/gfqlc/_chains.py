"""Reads the queries that pygraphistry takes: their wire form, and what their shape says of pygraphistry's answer."""

import copy
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gfqlc import errors

Wire = dict[str, Any]

_DEGREES = {
    "get_degrees": {"col": "degree", "degree_in": "degree_in", "degree_out": "degree_out"},
    "get_indegrees": {"col": "degree_in"},
    "get_outdegrees": {"col": "degree_out"},
}
_NEW_COLUMNS = {"select", "return_", "with_", "group_by", "count_table"}
_PLAIN_EDGE = {"type", "direction", "edge_match", "name", "hops"}


def refusal(what: str) -> errors.UnsupportedError:
    return errors.UnsupportedError(f"gfqlc does not support {what}; use engine='pandas'")


def is_about_indexes(query: Any) -> bool:
    if isinstance(query, str):
        return re.match(r"(?i)\s*(CREATE|DROP|SHOW)\s+GFQL\b", query) is not None
    kind = query.get("type") if isinstance(query, dict) else type(query).__name__
    return kind in ("CreateIndex", "DropIndex", "ShowIndexes")


def _refuse_what_has_no_wire(query: Any) -> None:
    """`to_json` leaves out `prune_to_endpoints`, and fails on a Plottable."""
    fields = getattr(query, "__dict__", None)
    if isinstance(query, list | dict):
        for part in query.values() if isinstance(query, dict) else query:
            _refuse_what_has_no_wire(part)
    elif fields is not None:
        if fields.get("prune_to_endpoints"):
            raise refusal("`prune_to_endpoints`")
        if "_edges" in fields:
            raise refusal("a Plottable as a binding")
        _refuse_what_has_no_wire(fields.get("chain", fields.get("bindings")))


def _wire_of_step(step: Any) -> Any:
    """Passes a list of integers or strings on as it is. `to_json` takes two microseconds to check each."""
    if not hasattr(step, "to_json"):  # the library reports what is no step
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


def wire_of(query: Any, where: Any, output: str | None) -> Wire:
    """Returns any of the forms that `gfql` takes as a Chain or a Let."""
    wire: Wire
    _refuse_what_has_no_wire(query)
    if isinstance(query, list):
        wire = {"type": "Chain", "chain": [_wire_of_step(step) for step in query]}
    elif isinstance(query, dict) and "chain" in query:
        wire = wire_of(query["chain"], query.get("where"), None)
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


def _last_to_run(bindings: dict[str, Wire]) -> str:
    """Bindings wait in a queue, which each joins once the one that it refers to has run."""
    queue = [name for name, wire in bindings.items() if wire.get("ref") not in bindings]
    for done in queue:
        queue += [name for name, wire in bindings.items() if wire.get("ref") == done]
    return (queue or list(bindings))[-1]


def _chains_to(wire: Wire, outer: dict[str, Wire]) -> Iterator[list[Wire]]:
    """Yields the chains that lead to the result of a query which has been checked, from the first to the last."""
    if wire["type"] == "Let":
        bindings = {
            name: {"type": "Chain", "chain": binding} if isinstance(binding, list) else _wire_of_step(binding)
            for name, binding in wire["bindings"].items()
        }
        yield from _chains_to(bindings[wire.get("output") or _last_to_run(bindings)], outer | bindings)
        return
    if wire["type"] == "Ref" and wire["ref"] in outer:
        yield from _chains_to(outer[wire["ref"]], {name: value for name, value in outer.items() if name != wire["ref"]})
    yield [_wire_of_step(step) for step in wire.get("chain", [wire])]


def _has_shortcut(walk: list[Wire]) -> bool:
    """Reports whether pygraphistry answers some steps by masks. Else it joins frames, which gives them a new index."""
    if len(walk) == 1:
        return walk[0]["type"] == "Node" and not walk[0].get("name")
    if [step["type"] for step in walk] != ["Node", "Edge", "Node"]:
        return not walk
    start, edge, end = walk
    is_plain = edge.get("hops", 1) == 1 and all(name in _PLAIN_EDGE or not value for name, value in edge.items())
    is_bare = not any(node.get("name") or node.get("filter_dict") for node in (start, end))
    return is_plain and (edge["direction"] != "undirected" or is_bare)


class Layout(NamedTuple):
    """What pygraphistry's frames have that follows from the shape of a query."""

    #: Whether both frames are joined. They then have a new index, and start with their key and the `leading` columns.
    joined: bool = False
    #: Names of flags and hop labels. None stands for all the columns that the query adds.
    leading: tuple[str, ...] | None = ()
    #: The frame whose columns the rows have, if they are those of a subgraph's.
    table: str | None = None
    #: The columns of degrees, which are int32.
    degrees: tuple[str, ...] = ()
    #: The columns of hop labels of nodes, which are Int64.
    hops: tuple[str, ...] = ()
    #: Whether the query may count or return an edge that is part of no match.
    sees_dangling: bool = False
    #: Whether the query starts by following edges, for which pygraphistry takes each key of a node once.
    traverses: bool = False
    #: The frames to which a call has given a new index.
    renumbered: frozenset[str] = frozenset()


def layout_of_text(text: str) -> Layout:
    degrees = ("degree", "degree_in", "degree_out") if "graphistry.degree" in text else ()
    joined = re.search(r"(?i)\bMATCH\b", text) is not None and (text.count("->") + text.count("<-") != 1 or "*" in text)
    sees_dangling = re.search(r"(?i)\b(CALL|CHAIN)\b|GRAPH\s*{\s*}", text) is not None
    traverses = re.match(r"(?i)\s*(GRAPH\s*{\s*)?MATCH\s*\([^()]*\)\s*<?-", text) is not None
    leading = () if "CALL" in text else None
    return Layout(joined, leading, None, degrees, (), sees_dangling, traverses, frozenset(["nodes"] if degrees else []))


def layout_of_wire(query: Wire) -> Layout:
    joined, table, renumbered = bool(query.get("where")), None, set[str]()
    leading: list[str] = []
    degrees: list[str] = []
    hops: list[str] = []
    chains = list(_chains_to(query, {}))
    for chain in chains:
        walk = [step for step in chain if step["type"] != "Call"]
        hops += filter(None, (step.get("label_node_hops") for step in walk))
        if not _has_shortcut(walk):
            names = (step.get(field) for field in ("label_node_hops", "label_edge_hops", "name") for step in walk)
            joined, leading = True, [*filter(None, names), *leading]
        for function, params in ((step["function"], step.get("params") or {}) for step in chain if step["type"] == "Call"):
            degrees += (params.get(name) or default for name, default in _DEGREES.get(function, {}).items())
            if function == "hop":
                renumbered |= {"nodes", "edges"}
                hops += filter(None, [params.get("label_node_hops")])
            elif function.startswith("get_"):
                renumbered.add("nodes")
            elif function == "rows" and (params.get("source") or params.get("table") == "edges"):
                table = params.get("table", "nodes")
            elif function in _NEW_COLUMNS:
                table = None
    start: list[Wire] = next(filter(None, chains), [{"type": "Call", "function": ""}])
    call = start[0].get("function")
    matches = call in (None, "hop", "rows") and (start[0].get("params") or {}).get("table") != "edges"
    traverses = call == "hop" or call is None and any(step["type"] == "Edge" for step in start)
    return Layout(joined, tuple(leading), table, tuple(degrees), tuple(hops), not matches, traverses, frozenset(renumbered))
