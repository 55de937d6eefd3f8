"""Makes gfqlc an engine of pygraphistry. After `install()`, `gfql` and `hop` take `engine="gfqlc"`."""

import functools
import inspect
import warnings
from collections.abc import Callable
from typing import Any

from gfqlc import Device, _engine
from gfqlc._chains import is_about_indexes

__all__ = ["FallbackWarning", "install", "uninstall"]

_ENGINE = "gfqlc"
_originals: dict[str, Callable[..., Any]] = {}


class FallbackWarning(UserWarning):
    """A call that asked for gfqlc has run on pygraphistry's own engine."""


def install(*, fallback: bool = False, device: str | Device = "auto") -> None:
    """Wraps `gfql` and `hop` of every Plottable. Calls for other engines pass through.

    What has no kernel raises NotImplementedError. With `fallback` it runs on pygraphistry's engine, and the first such
    call gives a FallbackWarning. Installing again replaces these settings.
    """
    from graphistry.compute.ComputeMixin import ComputeMixin
    from graphistry.compute.gfql_unified import gfql
    from graphistry.compute.hop import hop

    uninstall()
    engine, warned = _engine.Engine(device), False

    def wrap(name: str, implementation: Callable[..., Any]) -> None:
        original = _originals[name] = getattr(ComputeMixin, name)
        positional = list(inspect.signature(implementation).parameters)[1:]

        @functools.wraps(original)
        def method(self: Any, *args: Any, **keywords: Any) -> Any:
            nonlocal warned
            arguments = dict(zip(positional, args), **keywords)
            if not (isinstance(chosen := arguments.pop("engine", None), str) and chosen == _ENGINE):
                return original(self, *args, **keywords)
            if is_about_indexes(arguments.get("query")):  # those serve pygraphistry's own engines
                return original(self, **arguments)
            try:
                return getattr(engine, name)(self, **arguments)
            except NotImplementedError as error:
                if not fallback:
                    raise
                if not warned:
                    warned = True
                    warnings.warn(f"running on pygraphistry's engine, now and whenever gfqlc cannot: {error}", FallbackWarning, 2)
            return original(self, **arguments)

        setattr(ComputeMixin, name, method)

    wrap("gfql", gfql)
    wrap("hop", hop)


def uninstall() -> None:
    """Puts pygraphistry's own methods back, and frees the graphs that were loaded."""
    from graphistry.compute.ComputeMixin import ComputeMixin

    while _originals:
        setattr(ComputeMixin, *_originals.popitem())
