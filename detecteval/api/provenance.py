"""What a result was made from: the inputs as they were named, and the files that were read."""

import dataclasses
import functools
import inspect
import io
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ParamSpec, TypeVar

from detecteval.analysis.schema import Inputs
from detecteval.api.results import Result
from detecteval.data.files_read import note_read, recording
from detecteval.data.problems import valid_unicode
from detecteval.options.inputs import ModelsInput, PredictionsInput

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result", bound=Result)
# Options that may name a file or a folder, though some take plain text too.
FILE_OPTIONS = (
    "images",
    "names",
    "groups",
    "slices",
    "only_images",
    "only_classes",
    "thresholds_from",
    "merge_classes",
    "recipes",
    "ignore",
    "hierarchy",
    "image_labels",
)


def with_provenance(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """For a public function. Its result gains `inputs`, and will not write its report over a file that was read."""
    signature = inspect.signature(function)
    own = {name: entry.annotation for name, entry in signature.parameters.items() if entry.kind != entry.VAR_KEYWORD}

    @functools.wraps(function)
    def run(*positional: Any, **keywords: Any) -> _Result:
        positional = tuple(map(_lasting, positional))
        keywords = {name: _lasting(value) if name in own else value for name, value in keywords.items()}
        given = dict(zip(own, positional, strict=False)) | keywords
        with recording() as marks:
            inputs: Inputs = {name: _described(given.get(name), kind) for name, kind in own.items()}
            inputs |= {name: _path(given[name]) for name in FILE_OPTIONS if _exists(given.get(name))}
            result = function(*positional, **keywords)
        is_all_in_memory = inputs and not any(inputs.values())  # then the result equals an `Evaluator`'s
        document = result._document if is_all_in_memory else result._document | {"inputs": inputs}
        return dataclasses.replace(result, _document=document, _read=frozenset(marks))

    return run


def _lasting(given: Any) -> Any:
    """Such as `Path.glob` gives, which can be gone through only once. Each model of a mapping may be one too."""
    if isinstance(given, Mapping) and any(isinstance(value, Iterator) for value in given.values()):
        return {name: _lasting(value) for name, value in given.items()}
    if not isinstance(given, Iterator) or isinstance(given, io.IOBase):
        return given
    from detecteval.formats.readers.frameworks.items import listed

    return listed(given)


def _exists(given: Any) -> bool:
    return isinstance(given, str | os.PathLike) and os.path.exists(given)  # noqa: PTH110  (it may be a long list)


def _path(given: Any) -> str | None:
    """None for what is in memory."""
    if not isinstance(given, str | os.PathLike):
        return None
    note_read(given)  # the scanners open files by themselves
    return valid_unicode(os.fsdecode(given))


def _paths(given: Any) -> str | list[str] | None:
    if not isinstance(given, list | tuple):
        return _path(given)
    are_paths = given and all(isinstance(item, str | os.PathLike) for item in given)
    return [str(_path(item)) for item in given] if are_paths else None


def _described(given: Any, annotation: Any) -> Any:
    """Only predictions may be several paths. Another list of text is a column, such as of labels."""
    if annotation == ModelsInput and isinstance(given, Mapping):
        models = {str(name): _paths(predictions) for name, predictions in given.items()}
        return models if any(models.values()) else None
    is_predictions = annotation in (ModelsInput, PredictionsInput, PredictionsInput | None)
    return _paths(given) if is_predictions else _path(given)
