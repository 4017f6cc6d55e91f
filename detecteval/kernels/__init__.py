"""The hot loops: C++ under native/, defined by their NumPy twins under twins/. Importing this loads no NumPy."""

from detecteval.kernels.engine import native, using_threads

__all__ = ["native", "using_threads"]
