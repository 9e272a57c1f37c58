"""Sections as they are sent, kept so that a roomful of viewers costs little more than one."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

import orjson

from reproscope.data.result import Result

_MOST_OF_A_RESULT = 64
# They go when the store lets go of their result: on deletion, or once it has long been unseen.
_kept: WeakKeyDictionary[Result, dict[Hashable, orjson.Fragment]] = WeakKeyDictionary()


def once(result: Result, key: Hashable, draw: Callable[[], Any]) -> Any:
    """`draw()` as JSON, which Dash's encoder passes on without walking through it."""
    kept = _kept.setdefault(result, {})
    if (found := kept.get(key)) is None:
        if len(kept) >= _MOST_OF_A_RESULT:
            kept.clear()
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
        found = kept[key] = orjson.Fragment(orjson.dumps(draw(), _plain, options))
    return found


def _plain(value: Any) -> Any:
    return value.to_plotly_json() if hasattr(value, "to_plotly_json") else value.tolist()
