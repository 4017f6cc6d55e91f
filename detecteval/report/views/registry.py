"""Any result as blocks."""

from collections.abc import Callable

from detecteval.analysis.document import Document
from detecteval.analysis.plan import TARGET_TITLES
from detecteval.analysis.requirements import Requirement
from detecteval.data.problems import counted, examples
from detecteval.report.blocks import Block, Table, figure, score_text, warning_lines
from detecteval.report.views.binary_tables import record_blocks
from detecteval.report.views.classify import classification_blocks
from detecteval.report.views.compare import comparison_blocks
from detecteval.report.views.evaluate import evaluation_blocks

_MOST_STEPS = 60


def blocks_of(document: Document, *, details: bool = False, gates_first: bool = False) -> list[Block]:
    """A terminal shows the end of the output, and a page its start."""
    blocks = _COMMANDS[document["command"]](document, details)
    blocks += [f"Note: {note['message']}" for note in document.get("notes", [])]
    return _requirements(document) + blocks if gates_first else blocks + _requirements(document)


def _counts(document: Document, details: bool) -> list[Block]:
    return record_blocks(document["statistics"], "Confusion matrix", document["settings"])


def _ranked(document: Document, details: bool) -> list[Block]:
    blocks: list[Block] = []
    for name, record in document["classes"].items():
        steps = zip(*(record[key] for key in ("confidence", "correct", "tp", "fp", "precision", "recall")), strict=True)
        rows = [
            [str(rank), score_text(confidence), "TP" if correct else "FP", *map(figure, running)]
            for rank, (confidence, correct, *running) in enumerate(steps, 1)
        ]
        caption = f"AP {figure(record['AP'])}"
        if len(rows) > _MOST_STEPS and not details:
            caption += f". {len(rows) - _MOST_STEPS:,} rows are not shown; --details prints them all."
            rows[_MOST_STEPS - 5 : -5] = [["..."] * 7]
        header = ["rank", "confidence", "result", "cum. TP", "cum. FP", "precision", "recall"]
        blocks.append(Table(f"{name}: {counted(record['objects'], 'true object')}", header, rows, caption, labels=0))
    method = document["settings"]["interpolation"]
    mean = f"Mean AP {figure(document['summary']['AP'])}. " if len(blocks) > 1 else ""
    return [*blocks, f"{mean}Interpolation: {method}."]


def _check(document: Document, details: bool) -> list[Block]:
    truth, found = document["truth"], document.get("predictions")
    lines = [
        f"Truth ({truth['format']}): {counted(truth['objects'], 'object')} of {counted(truth['classes'], 'class')} in "
        f"{counted(truth['images'], 'image')}; {truth['empty_images']:,} empty, "
        f"{truth['images_with_size']:,} of known size."
    ]
    if found:
        scores = ", with scores from {:g} to {:g}".format(*found["score_range"]) if found["score_range"] else ""
        lines.append(
            f"Predictions ({found['format']}): {found['predictions']:,} in {counted(found['images'], 'image')}{scores}."
        )
    records = document["classes"]
    keys = [
        key
        for key in ("objects", "images", "crowd", "difficult", "predictions")
        if any(r.get(key) for r in records.values())
    ]
    table = Table(
        "Per class", ["class", *keys], [[name, *(figure(r[key]) for key in keys)] for name, r in records.items()]
    )
    doubts = len(document["warnings"])
    return ["\n".join(lines), table, f"{counted(doubts, 'warning')}." if doubts else "Nothing looks wrong."]


def _demo(document: Document, details: bool) -> list[Block]:
    blocks: list[Block] = [
        "These examples are constructed: they show no real detector or patient. Their files are in "
        f"{document['folder']}, where you can repeat each command."
    ]
    for example in document["examples"].values():
        blocks.append(f"=== {example['title']} (constructed) ===\n$ {example['command_line']}")
        blocks += [*blocks_of(example["result"], details=details), *warning_lines(example["result"])]
    return blocks


def target_line(document: Document) -> str:
    target = document["settings"].get("target")
    return (
        f"Target {target} ({TARGET_TITLES[target]}), judged on the estimates and not on their intervals:"
        if target
        else ""
    )


def finding(outcome: Document) -> str:
    """What a requirement found, and where it failed."""
    value = "undefined" if outcome["value"] is None else f"{outcome['value']:.6g}"
    failing = outcome.get("failing", [])
    if "*" in outcome["expression"]:
        failing = list(map(Requirement.parse(outcome["expression"]).starred, failing))
    return f"found {value}" + (f", failing at {examples(failing, most=12)}" if failing else "")


def _requirements(document: Document) -> list[Block]:
    lines = [line] if (line := target_line(document)) else []
    for outcome in document.get("requirements", []):
        lines.append(f"{'met' if outcome['met'] else 'NOT MET'}: {outcome['expression']} ({finding(outcome)})")
    return ["\n".join(lines)] if lines else []


_COMMANDS: dict[str, Callable[[Document, bool], list[Block]]] = {
    "evaluate": evaluation_blocks,
    "classify": classification_blocks,
    "compare": comparison_blocks,
    "counts": _counts,
    "ranked": _ranked,
    "check": _check,
    "demo": _demo,
}
