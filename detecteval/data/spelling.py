"""How a message names an option: as a flag for the command's users, and as a keyword for callers in Python."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_as_flags: ContextVar[bool] = ContextVar("as_flags", default=False)


def names_flags() -> bool:
    return _as_flags.get()


@contextmanager
def naming_flags(as_flags: bool = True) -> Iterator[None]:
    """Inside the block, messages name flags. Workers are told the caller's choice through this too."""
    token = _as_flags.set(as_flags)
    try:
        yield
    finally:
        _as_flags.reset(token)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def spell(name: str, value: object = None, *, placeholder: str | None = None) -> str:
    """The option called `name`, alone or with a value, as the present caller would type it.

    >>> spell("max_dets"), spell("protocol", "lvis"), spell("images", placeholder="DIR")
    ('`max_dets`', "protocol='lvis'", 'images=DIR')
    >>> with naming_flags():
    ...     spell("max_dets"), spell("rename", {"auto": "car"}), spell("skip_invalid", True)
    ('--max-dets', '--rename auto=car', '--skip-invalid')
    """
    if names_flags():
        return _as_flag(name, value, placeholder)
    if placeholder is not None:
        return f"{name}={placeholder}"
    return f"`{name}`" if value is None else f"{name}={value!r}"


def _as_flag(name: str, value: object, placeholder: str | None) -> str:
    if placeholder is not None:
        return f"{flag_of(name)} {placeholder}"
    if value is None or value is True:
        return flag_of(name)
    return f"{flag_of(name)} {_for_the_shell(flag_value(value))}"


def _for_the_shell(word: str) -> str:
    import shlex

    quoted = shlex.quote(word)
    if sys.platform == "win32" and quoted != word:  # cmd.exe knows only double quotes
        return '"' + word.replace('"', '""') + '"'
    return quoted


def spell_all(options: Mapping[str, object]) -> str:
    """Several options with their values, to be typed together."""
    separator = " " if names_flags() else ", "
    return separator.join(spell(name, value) for name, value in options.items())


def as_arguments(options: Mapping[str, object]) -> tuple[str, ...]:
    """Keywords as the words of a command line.

    >>> as_arguments({"class_offset": -1, "class_positions": True, "rename": {"-x": "car"}})
    ('--class-offset', '-1', '--class-positions', '--rename=-x=car')
    """
    words = []
    for name, value in options.items():
        text = flag_value(value)
        if value is True:
            words.append(flag_of(name))
        elif text.startswith("-") and not isinstance(value, int | float):  # it would be taken for a flag
            words.append(f"{flag_of(name)}={text}")
        else:
            words += [flag_of(name), text]
    return tuple(words)


def flag_value(value: object) -> str:
    """A keyword's value as the word that follows its flag."""
    if isinstance(value, Mapping):
        return ",".join(f"{key}={item}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value)
