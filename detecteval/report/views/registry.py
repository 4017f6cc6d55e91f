"""The view of each command. A view's module loads when a result of that command is first shown."""

import importlib
from typing import cast

from detecteval.analysis.document import Document
from detecteval.analysis.schema import EvaluateDocument
from detecteval.report.views.base import View

# By command, which is also the name of its module in this package: what makes its view from a document.
_VIEWS = {
    "evaluate": "EvaluateView",
    "compare": "CompareView",
    "classify": "classify_view",
    "counts": "CountsView",
    "ranked": "RankedView",
    "check": "CheckView",
    "demo": "DemoView",
}


def view_of(document: Document) -> View:
    command = document["command"]
    if command == "evaluate" and document["settings"].get("unscored"):
        from detecteval.report.views.unscored import UnscoredView

        return UnscoredView(cast(EvaluateDocument, document))
    module = importlib.import_module(f"detecteval.report.views.{command}")
    view: View = getattr(module, _VIEWS[command])(document)
    return view
