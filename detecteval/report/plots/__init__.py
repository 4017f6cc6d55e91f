"""Figures of a result. Importing this package loads matplotlib."""

from detecteval.report.plots.catalogue import class_drawings, overall_drawings
from detecteval.report.plots.drawing import Drawing
from detecteval.report.plots.rendering import render

__all__ = ["Drawing", "class_drawings", "overall_drawings", "render"]
