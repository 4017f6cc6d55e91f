"""Parsing XML and YAML safely: no entities, no code, bounded nesting."""

import io
import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from detecteval.data import limits
from detecteval.data.problems import CodedWarning, InputError
from detecteval.formats.files.decoding import decode, read_bytes, read_text


def _too_deep(origin: object) -> InputError:
    return InputError(f"{origin}: nested over {limits.NESTING} levels deep, which is the limit. Check the file.")


def read_xml(path: str | Path, encoding: str | None) -> tuple[Element, list[CodedWarning]]:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import iterparse

    data = read_bytes(path)
    declared = re.match(rb"\s*<\?xml[^>]*encoding=[\"']((?!utf)[\w.-]+)", data, re.IGNORECASE)
    text, warnings = decode(data, str(path), encoding or (declared[1].decode() if declared else None))
    text = re.sub(r"\A\s*<\?xml[^>]*\?>", lambda found: "\n" * found[0].count("\n"), text)
    depth = 0
    try:
        for event, element in iterparse(io.StringIO(text), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > limits.NESTING:
                raise _too_deep(path)
            element.tag = element.tag.rpartition("}")[2].lower()
    except ParseError as error:
        cause = (
            "is empty or truncated"
            if "no element found" in str(error) or "unclosed" in str(error)
            else "is not valid XML"
        )
        raise InputError(f"{path}: the file {cause} ({error}). Mend it there, or export it again.") from None
    except DefusedXmlException:
        raise InputError(f"{path}: declares XML entities, which are never expanded. Write the text out.") from None
    return element, warnings


def read_yaml(path: Path, encoding: str | None) -> tuple[Any, list[CodedWarning]]:
    """Every value stays text, so that a class called `no` or `007` keeps its name."""
    import yaml

    text, warnings = read_text(path, encoding)
    if len(text) > limits.YAML_BYTES:
        raise InputError(f"{path}: over {limits.YAML_BYTES // 2**20} MB, which is the limit for YAML. Check the file.")
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.NESTING:
                raise _too_deep(path)
        return yaml.load(text, yaml.BaseLoader), warnings
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML ({' '.join(str(error).split())[:200]}). Mend it there.") from None
