"""What the tables, the plots and the other members of a result all build on."""

from typing import TYPE_CHECKING

from detecteval.analysis.curves import Curves
from detecteval.analysis.document import Document
from detecteval.data.problems import InputError, examples

if TYPE_CHECKING:
    from detecteval.report.views.base import View

_MOST_NAMES_SUGGESTED = 12


class ResultBase:
    if TYPE_CHECKING:  # the fields of `Result`

        @property
        def _document(self) -> Document: ...
        @property
        def _curves(self) -> Curves: ...

    def _view(self) -> "View":
        return view_of(self._document)

    def _explained_view(self) -> "View":
        """With the error analysis, whether or not it was asked for."""
        return view_of(self._curves.explained(self._document))

    def _name(self, name: str | int | None) -> str:
        """The class or the column of scores that the caller means."""
        names = self._view().names()
        if name is None and len(names) == 1:
            return names[0]
        if str(name) not in names:
            suggestions = examples(names, most=_MOST_NAMES_SUGGESTED)
            raise InputError(f"This result has no curve called {name!r}. Give one of {suggestions}.")
        return str(name)

    def _name_or_pooled(self, name: str | int | None) -> str | None:
        """None stands for all of several classes."""
        return None if name is None and len(self._view().names()) != 1 else self._name(name)


def view_of(document: Document) -> "View":
    """Imported late, since a run that only writes JSON needs no view."""
    from detecteval.report.views import registry

    return registry.view_of(document)
