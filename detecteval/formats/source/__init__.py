"""`Source`, and what readers build it with."""

from detecteval.data.keys import Key  # released pickles name it here

__all__ = ["Key"]
