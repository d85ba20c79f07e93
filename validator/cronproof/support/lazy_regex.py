"""Regular expressions that are compiled when first used, since most runs use few and each takes a while."""

import re
from typing import Any, AnyStr, cast


class _Lazy:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source: tuple[Any, int] = source, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(*self._source), name))
        return found


def lazy_regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Call its methods; the functions of `re` do not take it."""
    return cast("re.Pattern[AnyStr]", _Lazy(source, flags))
