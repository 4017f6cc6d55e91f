"""The hot loops: C++ under native/, defined by their NumPy twins under twins/. Only `loops` loads NumPy."""

from detecteval.kernels.engine import native, thread_count, using_threads

__all__ = ["native", "thread_count", "using_threads"]
