"""A real Trainer with tiny untrained models. The truth is constructed near what each model predicts."""

import functools
import os
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from scenes import reference, summary_as_stats

from detecteval import InputError

os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytest.importorskip("accelerate")

from detecteval.integrations.transformers import compute_metrics  # noqa: E402

NAMES = {0: "plastic", 1: "glass", 2: "can"}
SIZES = [(300, 200), (120, 260), (150, 150), (400, 180), (90, 120), (240, 330), (200, 100)]  # width and height
IMAGES = [
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (3, 3, 3), np.uint8)).resize(size)
    for seed, size in enumerate(SIZES)
]
APART = {"eval_do_concat_batches": False}
BY_BATCH = {"batch_eval_metrics": True}


def yolos():
    """Softmax scores, and padding to the largest image of each batch."""
    layers = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.YolosConfig(
        **layers, image_size=[64, 64], num_detection_tokens=12, initializer_range=0.25, id2label=NAMES
    )
    model = transformers.YolosForObjectDetection(config)
    torch.nn.init.normal_(model.vit.embeddings.detection_tokens, std=3)
    model.bbox_predictor.layers[-1].weight.data *= 0.3  # so that most boxes lie on the image, not on its padding
    model.bbox_predictor.layers[-1].bias.data -= 1.2
    return model, transformers.YolosImageProcessorPil(size={"shortest_edge": 48, "longest_edge": 96})


def conditional_detr():
    """Sigmoid scores, and padding to a fixed square."""
    backbone = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[4, 8], depths=[1, 1], out_features=["stage2"])
    layers = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16, "d_model": 32}
    config = transformers.ConditionalDetrConfig(
        **layers, backbone_config=backbone, num_queries=12, init_std=0.2, id2label=NAMES
    )
    sizes = {"size": {"max_height": 64, "max_width": 64}, "pad_size": {"height": 64, "width": 64}}
    return transformers.ConditionalDetrForObjectDetection(config), transformers.ConditionalDetrImageProcessorPil(
        **sizes
    )


def predicted(model, processor, batch_size):
    """COCO's records. The pixel masks say where each image ends and its padding starts."""
    for first in range(0, len(IMAGES), batch_size):
        inputs = processor(images=IMAGES[first : first + batch_size], return_tensors="pt")
        with torch.no_grad():
            outputs = model(**inputs)
        masks = inputs["pixel_mask"]
        decoded = processor.post_process_object_detection(outputs, 0.0, [masks.shape[1:]] * len(masks))
        for index, (found, mask) in enumerate(zip(decoded, masks, strict=True), first):
            scale = np.array(SIZES[index]) / [mask[0].sum(), mask[:, 0].sum()]
            for box, score, label in zip(found["boxes"].numpy(), found["scores"], found["labels"], strict=True):
                bbox = [*box[:2] * scale, *(box[2:] - box[:2]) * scale]
                yield {"image_id": index, "category_id": int(label), "score": float(score), "bbox": bbox}


def objects_near(predictions):
    rng = np.random.default_rng(0)
    for found in predictions:
        x, y, width, height = found["bbox"]
        corners = np.array([x, y, x + width, y + height]) + rng.normal(0, 0.06, 4) * [width, height, width, height]
        left, top, right, bottom = corners.clip(0, SIZES[found["image_id"]] * 2).tolist()
        if min(right - left, bottom - top) > 2 and rng.random() < 0.6:
            box = [left, top, right - left, bottom - top]
            yield {key: found[key] for key in ("image_id", "category_id")} | {"bbox": box, "area": box[2] * box[3]}


@functools.cache
def setting(make, batch_size):
    torch.manual_seed(0)
    model, processor = make()
    predictions = list(predicted(model.eval(), processor, batch_size))
    objects = [record | {"id": id_, "iscrowd": 0} for id_, record in enumerate(objects_near(predictions), 1)]
    truth = {
        "images": [{"id": index} for index in range(len(IMAGES))],
        "annotations": objects,
        "categories": [{"id": label} for label in NAMES],
    }

    def collate(indices):
        own = [{"image_id": i, "annotations": [o for o in objects if o["image_id"] == i]} for i in indices]
        return dict(processor(images=[IMAGES[i] for i in indices], annotations=own, return_tensors="pt"))

    return SimpleNamespace(model=model, processor=processor, collate=collate, stats=reference(truth, predictions).stats)


def trainer_of(folder, make=yolos, batch_size=3, processor=None, options=None, **arguments):
    own = setting(make, batch_size)
    arguments |= {"report_to": "none", "use_cpu": True, "disable_tqdm": True, "remove_unused_columns": False}
    return transformers.Trainer(
        own.model,
        transformers.TrainingArguments(str(folder), per_device_eval_batch_size=batch_size, **arguments),
        data_collator=own.collate,
        train_dataset=[0, 1],
        eval_dataset=list(range(len(IMAGES))),
        compute_metrics=compute_metrics(processor or own.processor, own.model.config.id2label, **options or {}),
    )


@pytest.mark.parametrize("mode", [APART, BY_BATCH, APART | {"eval_accumulation_steps": 1}], ids=str)
@pytest.mark.parametrize("batch_size", [3, 5, 7, 8])  # the Trainer cuts the labels of a last batch that is not full
@pytest.mark.parametrize("make", [yolos, conditional_detr])
def test_equals_pycocotools_on_the_original_images(make, batch_size, mode, tmp_path):
    trainer = trainer_of(tmp_path, make, batch_size, **mode)
    wanted = setting(make, batch_size).stats
    assert 0.05 < wanted[0] < 0.9
    assert trainer.evaluate()["eval_AP"] == pytest.approx(wanted[0], abs=1e-6)
    assert summary_as_stats(trainer.compute_metrics.result.summary) == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize("mode", [APART, BY_BATCH], ids=str)
def test_its_keys_choose_the_best_model(mode, tmp_path):
    epochs = {"num_train_epochs": 2, "eval_strategy": "epoch", "save_strategy": "epoch", "learning_rate": 0.0}
    trainer = trainer_of(tmp_path, metric_for_best_model="AP50", load_best_model_at_end=True, **epochs, **mode)
    trainer.train()
    assert trainer.state.best_metric == pytest.approx(setting(yolos, 3).stats[1], abs=1e-6)
    assert "test_AP/glass" in trainer.predict(range(5)).metrics
    assert trainer.compute_metrics.result.to_dict()["data"]["images"] == 5


def test_an_interrupted_evaluation_leaves_nothing_behind(tmp_path):
    trainer = trainer_of(tmp_path, **BY_BATCH)
    with pytest.raises(IndexError):
        trainer.evaluate([0, 1, 2, 3, 4, 5, 99])
    trainer.evaluate([4, 5, 6])
    assert trainer.compute_metrics.result.to_dict()["data"]["images"] == 3


class Stream(torch.utils.data.IterableDataset):
    def __iter__(self):
        return iter(range(len(IMAGES)))


@pytest.mark.parametrize("mode", [APART, BY_BATCH], ids=str)
def test_a_streamed_data_set_must_not_be_dispatched(mode, tmp_path):
    with pytest.raises(InputError, match="dispatch_batches"):
        trainer_of(tmp_path, batch_size=7, **mode).evaluate(Stream())
    trainer = trainer_of(tmp_path, batch_size=5, accelerator_config={"dispatch_batches": False}, **mode)
    assert trainer.evaluate(Stream())["eval_AP"] == pytest.approx(setting(yolos, 5).stats[0], abs=1e-6)


def test_concatenated_labels_are_explained(tmp_path):
    with pytest.raises(InputError, match="eval_do_concat_batches=False or batch_eval_metrics=True"):
        trainer_of(tmp_path, conditional_detr).evaluate()


def test_cut_labels_that_cannot_be_made_whole_are_refused(tmp_path):
    trainer = trainer_of(tmp_path, **APART)
    kept = trainer.predict(range(len(IMAGES)))
    with pytest.raises(InputError, match="cut each one's labels"):
        trainer.compute_metrics(kept)


@pytest.mark.parametrize(("side", "do_pad"), [(32, True), (128, True), (64, False)])
def test_a_processor_with_other_settings_is_refused(side, do_pad, tmp_path):
    other = transformers.ConditionalDetrImageProcessorPil(size={"max_height": side, "max_width": side}, do_pad=do_pad)
    with pytest.raises(InputError, match="`do_pad` that made them"):
        trainer_of(tmp_path, conditional_detr, processor=other, **APART).evaluate()


def test_refusals():
    processor = setting(yolos, 3).processor
    with pytest.raises(InputError, match="post_process_object_detection"):
        compute_metrics(NAMES)
    with pytest.raises(InputError, match="box_format"):
        compute_metrics(processor, box_format="xywh")
    with pytest.raises(InputError, match="another name"):
        compute_metrics(processor, NAMES, names=NAMES)
    with pytest.raises(InputError, match="class_labels"):
        compute_metrics(processor)(transformers.EvalPrediction(np.zeros((2, 3)), np.zeros(2)))
