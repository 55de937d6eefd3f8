"""Writes queries and values as the text that the library reads."""

import datetime
import decimal
import json
import math
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from gfqlc import errors
from gfqlc._library import JSON, c_text

#: Cypher or CHAIN text, a GFQL wire dict, a list of steps, or a pygraphistry object that has `to_json`.
Query = str | Mapping[str, Any] | Sequence[Any] | Any


def _plain(value: Any) -> Any:
    """Returns a value as JSON has it, with tags for what that has no type for."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else {"$float": json.dumps(value)}
        case _ if type(value).__name__ in ("NaTType", "NAType"):  # pandas' nulls
            return None
        case datetime.datetime():
            instant = value if value.tzinfo else value.replace(tzinfo=datetime.timezone.utc)
            return {"$datetime": instant.isoformat()}
        case datetime.date():
            return {"$date": value.isoformat()}
        case datetime.time():
            return {"$time" if value.tzinfo else "$localtime": value.isoformat()}
        case datetime.timedelta():
            microseconds = (value.days * 86400 + value.seconds) * 10**6 + value.microseconds
            seconds = decimal.Decimal(1000 * microseconds + getattr(value, "nanoseconds", 0)).scaleb(-9)
            return {"$interval": f"PT{seconds:f}S"}
        case decimal.Decimal():
            return {"$decimal": f"{value:f}"}
        case uuid.UUID():
            return str(value)
        case bytes():
            return {"$blob": "".join(f"\\x{byte:02X}" for byte in value)}
        case Mapping() if all(isinstance(key, str) for key in value):
            entries = {key: _plain(item) for key, item in value.items()}
            return {"$map": entries} if any(key.startswith("$") for key in entries) else entries
        case list() | tuple() | set() | frozenset() | range():
            return [item if type(item) is int else _plain(item) for item in value]
    if getattr(getattr(value, "dtype", None), "kind", "") in ("M", "m"):  # NumPy would make an integer of nanoseconds
        raise errors.ArgumentError("pass NumPy's times as pandas.Timestamp or pandas.Timedelta")
    for method in ("tolist", "to_pylist", "to_list", "as_py"):
        if hasattr(value, method):
            return _plain(getattr(value, method)())
    raise errors.ArgumentError(f"a query has no values like this {type(value).__name__}")


_encode_value = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


def encode_value(value: object) -> str:
    return _encode_value(_plain(value))


def encode_params(params: Mapping[str, object] | None) -> bytes | None:
    return _encode_value({name: _plain(value) for name, value in params.items()}).encode() if params else None


def _wire(value: Any) -> Any:
    """Returns the GFQL wire form of what JSON has none for."""
    if hasattr(value, "to_json") and not hasattr(value, "tolist"):
        return value.to_json()
    if isinstance(value, datetime.datetime):
        instant = value.astimezone(datetime.timezone.utc) if value.tzinfo else value
        return {"type": "datetime", "value": instant.replace(tzinfo=None).isoformat(), "timezone": "UTC"}
    if isinstance(value, datetime.date | datetime.time):
        return {"type": "date" if isinstance(value, datetime.date) else "time", "value": value.isoformat()}
    if isinstance(plain := _plain(value), dict):
        raise errors.UnsupportedError(f"a chain cannot hold this {type(value).__name__}; pass it as a parameter")
    return plain


_encode_chain = json.JSONEncoder(separators=(",", ":"), default=_wire, allow_nan=False, ensure_ascii=False).encode


def encode_query(query: Query) -> tuple[bytes, int]:
    """Returns a query's text, and the flag that says how to read it."""
    if isinstance(query, str):
        return c_text(query), JSON if query.lstrip().startswith("{") else 0
    try:
        return _encode_chain({"type": "Chain", "chain": query} if isinstance(query, list | tuple) else query).encode(), JSON
    except errors.Error:
        raise
    except ValueError as error:
        raise errors.UnsupportedError(f"a chain is JSON, and this one cannot be: {error}") from None
