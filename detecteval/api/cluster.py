"""A Dask cluster as an executor which says what is wrong, where Dask's own would wait or raise."""

import time
from concurrent.futures import CancelledError, Future, wait
from typing import Any, TypeVar

from detecteval.data.problems import InputError
from detecteval.data.progress import announce
from detecteval.data.spelling import spell

_PATIENCE = 20.0  # seconds without any worker; one that died is back well within them
_LOOKS = 20  # at the workers, in that time

_Outcome = TypeVar("_Outcome")


def connect(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, set_as_default=False)
    except ImportError:
        raise InputError(f"{spell('scheduler')} needs Dask. Install it with: pip install 'dask[distributed]'") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{spell('scheduler', address)}: cannot connect ({error}). Check the address.") from None


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self.submit = client.get_executor(pure=False).submit  # a file may have changed since Dask last read it

    def outcome_of(self, future: Future[_Outcome]) -> _Outcome:
        from distributed import KilledWorker

        try:
            self._wait_for(future)
            return future.result()
        except KilledWorker:
            raise InputError(
                "The Dask workers died on one task, time after time. Give them more memory, or use smaller shards."
            ) from None
        except CancelledError:
            raise InputError("The Dask scheduler was lost, or cancelled the work. Check it, and run again.") from None

    def _wait_for(self, future: Future[Any]) -> None:
        last_seen = time.monotonic()
        while not wait([future], _PATIENCE / _LOOKS).done and not future.cancelled():
            if self._has_workers():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen < _PATIENCE:
                announce("Waiting for a Dask worker")
            else:
                raise InputError(
                    f"The Dask cluster has no workers, and none came in {_PATIENCE:g} s. "
                    "Start some with 'dask worker ADDRESS', and run again once they are up."
                )

    def _has_workers(self) -> bool:
        """Those count that the client's own cluster has asked for, since a batch queue may take long to start them."""
        if getattr(self._client.cluster, "plan", None):
            return True
        try:
            return bool(self._client.nthreads())
        except (OSError, RuntimeError, AttributeError):  # how a client without a scheduler fails, as time goes on
            raise CancelledError from None
