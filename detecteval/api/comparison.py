"""The result of `compare`."""

from typing import TYPE_CHECKING

from detecteval.api.results import Result, frame, with_nan
from detecteval.report.records import model_rows

if TYPE_CHECKING:
    import pandas as pd


class Comparison(Result):
    """Its curves have a `model` column, and keep only their corners. `summary` is keyed "model/AP"."""

    @property
    def best(self) -> str:
        return str(self._document["best"])

    @property
    def not_shown_worse(self) -> tuple[str, ...]:
        """The other models that may be as good as the best."""
        return tuple(self._document["not_shown_worse"])

    @property
    def per_class(self) -> "pd.DataFrame":
        """Tidy: one row per model and class, with the change from the baseline."""
        return frame(with_nan(model_rows(self._document, per_class=True)))

    @property
    def per_model(self) -> "pd.DataFrame":
        """One row per model, with the change from the baseline."""
        return frame(with_nan(model_rows(self._document, per_class=False))).set_index("model")
