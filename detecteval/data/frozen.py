"""A mapping that cannot be changed."""

from typing import Any, NoReturn


class FrozenDict(dict[str, Any]):
    """Unlike a mapping proxy, it pickles, and `json` and loggers take it."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("Results cannot be changed. Make a copy with dict().")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)
