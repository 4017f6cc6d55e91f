"""What a Hugging Face `Trainer` knows in its evaluation loop, and does not pass to `compute_metrics`.

In a last batch of n images that is not full, the Trainer cuts every tensor to n rows, to drop the images that a
distributed sampler repeats. It does so on one device too, and to each image's labels, whose rows are objects. No
argument turns that off, so the whole labels are looked up in the loop's variables, and used if they agree with the cut.
"""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from detecteval.data.arrays import as_array
from detecteval.data.problems import InputError, counted
from detecteval.integrations.processed_images import Labels


class TrainerLoop(NamedTuple):
    variables: Mapping[str, Any]  # none, if no Trainer is calling

    @classmethod
    def calling(cls) -> Self:
        frame = inspect.currentframe()
        while frame is not None and frame.f_code.co_name != "evaluation_loop":
            frame = frame.f_back
        return cls({} if frame is None else dict(frame.f_locals))

    @property
    def is_at_first_batch(self) -> bool:
        return self.variables.get("step") == 0

    def refuse_dispatching(self) -> None:
        """A loader that deals batches out, as that of a streamed data set does, cuts the labels of every batch."""
        if type(self.variables.get("dataloader")).__name__ == "DataLoaderDispatcher":
            raise InputError(
                "The Trainer dispatches its batches, which cuts each image's labels to as many objects as the batch "
                "has images. Set accelerator_config={'dispatch_batches': False} in TrainingArguments."
            )

    def whole_labels(self, labels: Sequence[Labels], batch_size: int) -> Sequence[Labels]:
        """Those of the last batch. `batch_size` is that of the batches before it, or 0."""
        count = len(labels)
        batch_size = batch_size or self.variables.get("batch_size") or count
        may_be_cut = count == 1 or any(len(image["class_labels"]) == count for image in labels)
        if count >= batch_size or not may_be_cut:
            return labels
        for batch in self._last_batches(count):
            whole = batch.get("labels") if isinstance(batch, Mapping) else None
            if isinstance(whole, Sequence) and len(whole) == count and _start_alike(whole, labels):
                return whole
        raise InputError(
            f"The last batch has only {counted(count, 'image')}, so the Trainer cut each one's labels to as many "
            "objects. Set batch_eval_metrics=True, or a per_device_eval_batch_size that divides the number of images."
        )

    def _last_batches(self, count: int) -> Iterator[Any]:
        yield self.variables.get("inputs")
        # Under `eval_accumulation_steps`, the loop has let go of it.
        loader: Any = self.variables.get("dataloader")
        dataset: Any = getattr(loader, "dataset", None)
        if hasattr(dataset, "__len__"):
            yield loader.collate_fn([dataset[index] for index in range(len(dataset) - count, len(dataset))])


def _start_alike(whole: Sequence[Labels], cut: Sequence[Labels]) -> bool:
    return all(
        np.array_equal(as_array(of_whole[key])[: len(cut)], as_array(of_cut[key]))
        for of_whole, of_cut in zip(whole, cut, strict=True)
        for key in ("class_labels", "boxes")
    )
