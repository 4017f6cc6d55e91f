import pytest
from batches import as_batches
from scenes import random_scene, reference

torch = pytest.importorskip("torch")
lightning = pytest.importorskip("lightning")

from torchmetrics import MetricCollection  # noqa: E402

from detecteval.integrations.torchmetrics import DetectionMetric  # noqa: E402

TRUTH, PREDICTIONS = random_scene(1, images=12)
# Constructed: the middle epoch has all predictions, and the others every second one.
EPOCHS = [PREDICTIONS[::2], PREDICTIONS, PREDICTIONS[1::2]]
PAIRS = [as_batches(TRUTH, found, lambda values: torch.tensor(values, dtype=torch.float64)) for found in EPOCHS]


class Replay(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))
        self.metrics = MetricCollection([DetectionMetric(class_metrics=True)], prefix="val_")
        self.history = []

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=1)

    def training_step(self, batch):
        return -self.weight  # so that it counts the epochs

    def validation_step(self, batch):
        pairs = PAIRS[max(0, int(self.weight) - 1)]
        self.metrics.update(*zip(*(pairs[index] for index in batch), strict=True))

    def on_validation_epoch_end(self):
        self.log_dict(self.metrics.compute())
        self.metrics.reset()
        self.history.append(self.metrics["DetectionMetric"].result)


def test_a_fit_logs_each_epoch_and_keeps_the_best_checkpoint(tmp_path):
    best = lightning.pytorch.callbacks.ModelCheckpoint(tmp_path, monitor="val_AP", mode="max")
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    trainer = lightning.Trainer(max_epochs=3, accelerator="cpu", callbacks=[best], default_root_dir=tmp_path, **quiet)
    images = torch.utils.data.DataLoader(range(12), batch_size=4)
    trainer.fit(model := Replay(), torch.utils.data.DataLoader([0]), images)

    wanted = [reference(TRUTH, found).stats[0] for found in EPOCHS]
    assert [result.to_dict()["data"]["images"] for result in model.history] == [8, 12, 12, 12]  # first the sanity check
    assert [result.summary["AP"] for result in model.history[1:]] == pytest.approx(wanted)
    (logged,) = trainer.validate(Replay.load_from_checkpoint(best.best_model_path), images, verbose=False)
    assert (logged["val_AP"], best.best_model_score.item()) == pytest.approx((max(wanted),) * 2)
