"""Loads the ledger's Parquet files into DuckDB's memory, with no key or index. peer.go has the protocol."""

import json
import os
import sys
import time


def reply(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


setup = json.loads(sys.stdin.readline())
try:
    import duckdb
except ImportError as error:
    reply(missing=str(error))
    sys.exit()

reply(engine=f"DuckDB {duckdb.__version__}, in memory, {setup['threads']} threads")

for _ in sys.stdin:
    with duckdb.connect(config={"threads": setup["threads"], "preserve_insertion_order": False}) as database:
        database.execute("SET enable_progress_bar = false")
        began = time.perf_counter()
        for table in "accounts", "transfers":
            database.execute(f"CREATE TABLE {table} AS FROM read_parquet(?)", [os.path.join(setup["folder"], table + ".parquet")])
        took = time.perf_counter() - began
        answer = database.sql("SELECT count(*), sum(amount * (source % 7)) FROM transfers").fetchone()
    reply(microseconds=took * 1e6, answer=answer)
