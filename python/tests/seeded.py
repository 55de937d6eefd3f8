"""A random graph, random queries that start from some of its nodes, and the comparison of two answers."""

import numpy as np
import pandas as pd

import gfqlc


def graph(seed, nodes=150, edges=330, text_keys=False):
    draw = np.random.default_rng(seed)
    keys = draw.permutation(nodes) * 7 - 20
    keys = np.array([f"k{key}" for key in keys]) if text_keys else keys
    node_frame = pd.DataFrame(
        {
            "id": keys,
            "age": pd.array(draw.integers(0, 9, nodes), "Int64"),
            "name": pd.array(draw.choice(["Ada", "Bob", "Cy", "née"], nodes), "string"),
            "label__Admin": draw.random(nodes) < 0.1,
        }
    )
    node_frame.loc[draw.random(nodes) < 0.1, "age"] = None
    # The squares make hubs, and with them self-loops and parallel edges.
    ends = {name: keys[(draw.random(edges) ** 2 * nodes).astype(int)] for name in ("src", "dst")}
    types = pd.array(draw.choice(["A", "B"], edges), "string")
    return pd.DataFrame({**ends, "eid": np.arange(edges), "w": draw.integers(0, 8, edges) / 4, "type": types}), node_frame


def _chain(draw):
    def node(name):
        return draw.choice(["n(", "n({age: gt(1)}, ", "n({name: ne('Cy')}, "]) + f"name='{name}')"

    def edge():
        match = draw.choice(["", "{w: gt(0.5)}, ", "{type: 'A'}, "])
        ranges = ["hops=1", "hops=1", "hops=2", "min_hops=2, max_hops=3", "to_fixed_point=True", "hops=2, label_node_hops='hop'"]
        return f"{draw.choice(['e_forward', 'e_reverse', 'e'])}({match}{draw.choice(ranges)})"

    steps = [draw.choice(["n({id: $key}, name='a')", "n({id: is_in($keys)}, name='a')", "n({label__Admin: True}, name='a')"])]
    for name in "bc"[: draw.randint(1, 2)]:
        steps += [edge(), node(name)]
    after = [
        "",
        "",
        ", get_degrees()",
        ", compute_cugraph('pagerank')",
        ", rows(source='b'), group_by(['name'], aggregations=[('n', 'count')])",
        ", rows(source='b'), order_by([('id', 'desc')]), limit(3)",
    ]
    where = draw.choice(["", "", ", where=[compare(col('a', 'age'), '<', col('b', 'age'))]"])
    return f"CHAIN [{', '.join(steps)}{draw.choice(after)}]{where}"


def _cypher(draw):
    def step(name):
        inside = f"[{draw.choice(['', ':A', ':B'])}{draw.choice(['', '', '*1..2', '*0..2'])}]"
        return draw.choice([f"-{inside}->", f"<-{inside}-", f"-{inside}-"]) + f"({name})"

    start = draw.choice(["MATCH (a {id: $key})", "UNWIND $keys AS k MATCH (a {id: k})", "MATCH (a:Admin)"])
    where = draw.choice(["", " WHERE b.age > a.age", f" WHERE NOT (b){step('')}", f" WHERE COUNT {{ (b){step('')} }} > 2"])
    ends = [
        "RETURN a.id, b",
        "RETURN b.name, count(*), sum(b.age)",
        f"OPTIONAL MATCH (b){step('c')} WHERE c.age < 4 RETURN b.id, count(c)",
        f"WITH DISTINCT b ORDER BY b.id LIMIT 4 MATCH (b){step('c')} RETURN b.id, max(c.id)",
        "MATCH p = shortestPath((b)-[*..3]->(c {age: 3})) RETURN b.id, c.id, length(p)",
    ]
    return f"{start}{step('b')}{where} {draw.choice(ends)}"


def query(draw, nodes):
    text, keys = draw.choice([_chain, _cypher])(draw), nodes["id"].tolist()
    params = {"key": draw.choice(keys[:30]), "keys": draw.sample(keys, 5)}
    return text, {
        name: value for name, value in params.items() if f"${name})" in text or f"${name}}}" in text or f"${name} " in text
    }


def assert_same(got, want):
    if isinstance(want, gfqlc.Subgraph):
        for side in "nodes", "edges":
            pd.testing.assert_frame_equal(getattr(got, side), getattr(want, side).reset_index(drop=True))
    else:
        assert got.columns == want.columns and sorted(map(repr, got)) == sorted(map(repr, want))
