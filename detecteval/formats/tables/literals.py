"""Lists and dictionaries in a cell, as JSON, Python, NumPy and PyTorch print them. Nothing is evaluated."""

import re
from collections.abc import Iterator
from typing import TypeAlias

Literal: TypeAlias = "str | list[Literal] | dict[str, Literal]"  # numbers stay text

_DEEPEST = 10
_CLOSER = {"[": "]", "(": ")", "{": "}"}
_WORD = r"""[^\s,;:'"()\[\]{}]+"""
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TOKEN = re.compile(rf"""{_QUOTED}|\w+=(?:{_QUOTED}|{_WORD})|{_WORD}\(?|['"()\[\]{{}}]""")
_STARTS_LITERAL = re.compile(r"[\[({]|[A-Za-z_][\w.]*\(")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")


def is_literal(cell: str) -> bool:
    return bool(_STARTS_LITERAL.match(cell))


def parse_literal(cell: str) -> Literal:
    """A call such as np.float32(2.0) or array([1, 2], dtype=int8) stands for its argument. Raises ValueError."""
    (value,) = _items(iter([*_TOKEN.findall(cell), ""]), closer="", depth=0)
    return value


def _items(tokens: Iterator[str], closer: str, depth: int) -> list[Literal]:
    items: list[Literal] = []
    for token in tokens:
        if token == closer:
            return items
        if token in ("", "]", ")", "}", '"', "'") or depth > _DEEPEST:
            break
        if token[0] in "'\"":
            items.append(_ESCAPE.sub(lambda match: match[2] or chr(int(match[1], 16)), token[1:-1]))
        elif token[-1] in _CLOSER:
            items.append(_container(token, _items(tokens, _CLOSER[token[-1]], depth + 1)))
        elif "=" not in token:
            items.append("" if token in ("None", "null") else token)
    raise ValueError(closer)


def _container(opener: str, items: list[Literal]) -> Literal:
    if opener == "{":
        return dict(zip(map(str, items[::2]), items[1::2], strict=True))
    is_call = len(opener) > 1
    return items[0] if is_call and len(items) == 1 else items
