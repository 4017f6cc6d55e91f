"""`load`."""

import io
from pathlib import Path

from detecteval.api.results import Result
from detecteval.data import limits
from detecteval.data.files_read import note_read, recording
from detecteval.data.problems import InputError
from detecteval.formats.files.decoding import unreadable_file
from detecteval.options import values
from detecteval.options.inputs import FilePath


def load(path: FilePath) -> Result:
    """Open a result that `Result.save` wrote. The file holds only arrays and JSON, and nothing in it runs.

    Parameters
    ----------
    path : FilePath
        The saved file.

    Returns
    -------
    Result
        The whole result, as it was saved; that of `compare` is a `Comparison`.

    Raises
    ------
    InputError
        If the file is damaged, beyond the limits, or from a newer release.

    Examples
    --------
    >>> import detecteval
    >>> path = detecteval.counts(tp=9, fp=1, fn=1, tn=9).save("counts.detecteval")
    >>> load(path).summary["sensitivity"]
    0.9
    """
    from detecteval.api.comparison import Comparison
    from detecteval.storage.archive import refusing_damage
    from detecteval.storage.results import read_result

    origin = str(values.path("path", path))
    try:
        with recording() as marks, Path(path).open("rb") as file:
            note_read(file.fileno())
            content = file if file.seekable() else io.BytesIO(file.read(limits.SAVED_BYTES + 1))
            _refuse_oversized(content.seek(0, io.SEEK_END), origin)
            document, curves = read_result(content, origin)
    except OSError as error:
        raise unreadable_file(Path(path), error) from None
    kind = Comparison if document.get("models") else Result
    result = kind(document, curves, frozenset(marks))
    with refusing_damage(origin):  # the views are what knows a document's keys
        str(result)
        result.to_flat()
    return result


def opened(given: object) -> object:
    """The result, if `given` is the path of a saved one."""
    return load(given) if values.is_saved_result(given) else given


def _refuse_oversized(size: int, origin: str) -> None:
    if size > limits.SAVED_BYTES:
        raise InputError(f"{origin}: it has {size:,} bytes; the limit is {limits.SAVED_BYTES:,}. Check the file.")
