"""What the page says of itself: which images and predictions it holds, and which it leaves out."""

from detecteval.data.problems import counted, examples
from detecteval.data.spelling import spell
from detecteval.report.blocks import score_text
from detecteval.report.page.data import MOST_CLASSES_IN_FULL, PageData
from detecteval.report.page.image_sources import PAGE_BYTES, Embedded
from detecteval.report.views.base import View


def contents_sentences(view: View, data: PageData, copies: list[Embedded], image_mode: str) -> list[str]:
    sentences = []
    others = len(view.listed_names()) - MOST_CLASSES_IN_FULL
    if others > 0:
        sentences.append(
            f"The {MOST_CLASSES_IN_FULL:,} weakest classes have their curves here. The other {others:,} are left to "
            "the table of classes, and to tables/classes.csv and tables/statistics.csv."
        )
    if data.evidence:
        sentences += _of_boxes(view, data)
        if any(data.files) or (data.files and data.evidence.objects.box is not None):
            sentences += _of_files(data, copies, image_mode)
    elif data.content["places"]:
        sentences.append(f"The outcomes in each image were not kept. {spell('errors', True)} keeps them.")
    return sentences


def _of_boxes(view: View, data: PageData) -> list[str]:
    assert data.evidence is not None
    assert data.sample is not None
    kept, images = data.sample.images.size, len(data.evidence.images)
    shapes = data.content["words"]["plural"]
    sentences = []
    if view.standings():
        sentences.append(f"It holds images in which an object was gained or lost: {kept:,} of all {images:,}.")
        absent = [name for name in data.evidence.models if name not in data.sample.rows]
        if absent:
            sentences.append(f"The changes of {examples(absent)} did not fit; tables/changes.csv has them.")
    elif kept < images:
        sentences.append(f"The {shapes} of the worst {kept:,} of {images:,} images fit; the counts cover all.")
    if data.sample.floor is not None:
        which = "some false alarms"
        if not view.settings.get("unscored"):
            which = f"most false alarms that score {score_text(data.sample.floor)} or less"
        sentences.append(f"The pictures lack {which}; the counts include them.")
    if any(model.boxes is None for model in data.evidence.models.values()):
        sentences.append(
            f"Predictions that came in batches or shards, or were matched elsewhere, have no {shapes} to draw."
        )
    return sentences + _of_the_worst_alone(data, kept)


def _of_the_worst_alone(data: PageData, kept: int) -> list[str]:
    sentences = []
    outlined = data.content["scene"]["outlined"]
    if outlined is not None and outlined < kept:
        sentences.append(f"The worst {counted(outlined, 'image')} have their shapes, and the others their boxes.")
    regions = data.content["scene"]["regions"]
    if regions and regions["images"] < kept:
        sentences.append(f"The regions to ignore are drawn in the worst {counted(regions['images'], 'image')}.")
    return sentences


def _of_files(data: PageData, copies: list[Embedded], image_mode: str) -> list[str]:
    alone = f"the {data.content['words']['plural']} are drawn alone"
    if image_mode == "none":
        return [f"The image files were left out on request, so {alone}."]
    if not any(data.files):
        return [f"No image files were given, so {alone}. {spell('images', placeholder='DIR')} shows them."]
    embedded = {copy.image for copy in copies}
    links = data.content["scene"]["images"]["link"]
    linked = sum(1 for image, link in enumerate(links) if link and image not in embedded)
    neither = len(links) - len(embedded) - linked
    sentences = []
    if embedded:
        limit = f", the worst first, to stay under {PAGE_BYTES / 1e6:g} MB" if linked + neither else ""
        sentences.append(
            f"Reduced copies of {len(embedded):,} of {counted(len(links), 'image')} are in this file{limit}."
        )
    if linked:
        sentences.append(f"It links to the files of {counted(linked, 'image')}, which show only where those files are.")
    if neither:
        sentences.append(f"For {counted(neither, 'image')} with no file that can be shown, {alone}.")
    return sentences
