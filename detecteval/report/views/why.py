"""Why AP is what it is, and why objects are missed: of one class or of all, as sentences and as tables."""

from typing import NamedTuple

from detecteval.analysis.schema import AtThreshold, ErrorBreakdown, Settings
from detecteval.data.problems import counted
from detecteval.detection.closeness import Closeness
from detecteval.report.blocks import Table, figure
from detecteval.report.views.sentences import listed, share_text
from detecteval.report.views.threshold_tables import where_counted

_LEAST_LOSS_WORTH_NAMING = 0.005
_WORTH_NAMING_TOO = 0.5  # of the largest loss
_ROUNDING_ERROR = 1e-9
_LOOSE = "loose boxes"
# The words for each cause, and its keys in `ap_split`.
_CAUSES = {
    _LOOSE: ("tightness", "localization"),
    "objects with no box": ("missed",),
    "confused classes": ("classification",),
    "boxes on nothing": ("background",),
    "second boxes on one object": ("duplicate",),
    "loose boxes of the wrong class": ("both",),
}
# To follow a number of missed objects.
_MISSES = {
    "under_threshold": "found under the threshold",
    "missed": "given no box",
    "classification": "seen only as another class",
    "localization": "boxed too loosely",
    "never_found": "never found",
}
# The page's filter for the objects that are missed for each reason.
_SHOWS = {words: f"never-{key}" for key, words in _MISSES.items()}
_SHOWS |= {_MISSES["under_threshold"]: "under", _MISSES["never_found"]: "never"}


class Why(NamedTuple):
    """A result may lack the error analysis, and a released one its newer keys. What is known is said all the same."""

    ap: float | None  # as shown: the mean over the IoU thresholds
    ap50: float | None
    errors: ErrorBreakdown | None
    boxes: AtThreshold | None
    settings: Settings

    def losses(self) -> dict[str, float]:
        """The AP lost to each cause, the largest first. Empty where it was not split."""
        split = self.errors.get("ap_split") if self.errors else None
        if split is None or self.ap is None:
            return {}
        losses = {self._worded(cause): sum(split[key] or 0 for key in keys) for cause, keys in _CAUSES.items()}
        return dict(sorted(losses.items(), key=lambda item: -item[1]))

    def misses(self) -> dict[str, int]:
        """The objects missed at the threshold for each reason that occurs, the commonest first."""
        boxes = self.boxes
        if boxes is None or boxes.get("under_threshold") is None:
            return {}
        by_kind = self.errors.get("never_found") if self.errors else None
        never_found = by_kind or {"never_found": boxes["never_found"] or 0}
        counts = {"under_threshold": boxes["under_threshold"] or 0, **never_found}
        reasons = {self._worded(words): counts.get(key, 0) for key, words in _MISSES.items()}
        return {reason: count for reason, count in sorted(reasons.items(), key=lambda item: -item[1]) if count}

    def _worded(self, text: str) -> str:
        return Closeness.of(self.settings).worded(text)

    # Sentences

    def main_losses(self) -> str:
        """A clause on the largest loss, and on the next where that comes near. Empty where the largest is unknown."""
        losses = list((self.losses() or self._decisive_tightness()).items())[:2]
        if not losses or losses[0][1] <= _LEAST_LOSS_WORTH_NAMING:
            return ""
        least = max(_LEAST_LOSS_WORTH_NAMING, _WORTH_NAMING_TOO * losses[0][1])
        bound = "" if self.losses() else "at least "
        named = [f"{cause} ({bound}{figure(loss)})" for cause, loss in losses if loss >= least]
        return f"loses most to {', then to '.join(named)}"

    def _decisive_tightness(self) -> dict[str, float]:
        """Without the split, loose boxes are known to cost most where the stricter IoUs take over half of the loss."""
        lowest_ap = self.errors["AP"] if self.errors else self.ap50
        if self.ap is None or lowest_ap is None or lowest_ap - self.ap <= (1 - self.ap) / 2:
            return {}
        return {_LOOSE: lowest_ap - self.ap}

    def misses_sentence(self) -> str:
        misses = self.misses()
        total = sum(misses.values())
        if not total:
            return ""
        if len(misses) == 1:
            subject = "The missed object is" if total == 1 else f"The {total:,} missed objects are"
            return f"{subject} {next(iter(misses))}."
        (reason, most), *others = misses.items()
        parts = [f"{most:,} {'is' if most == 1 else 'are'} {reason}", *(f"{count:,} {why}" for why, count in others)]
        return f"Of the {total:,} missed, {listed(parts)}."

    # Tables

    def tables(self, name: str | None) -> list[Table]:
        """Without a name, they are of all classes. They need the error analysis."""
        if self.errors is None:
            return []
        tables = [self._loss_table(name), self._miss_table(name)]
        return [table for table in tables if table.rows]

    def _loss_table(self, name: str | None) -> Table:
        losses = self.losses()
        total = sum(losses.values())
        title = "Where the mAP goes" if name is None else f"Where the AP of {name} goes"
        header = ["cause", "AP lost", "share"]
        if self.ap is None or self.errors is None or total < _ROUNDING_ERROR:
            return Table(title, header, [])
        shown = [(cause, loss) for cause, loss in losses.items() if abs(loss) > _ROUNDING_ERROR]
        rows = [[cause, figure(loss), share_text(loss / total)] for cause, loss in [*shown, ("in all", total)]]
        caption = f"The parts add up to the gap between the AP, {figure(self.ap)}, and a perfect {self.ap + total:.3g}."
        tightness = self.errors["ap_split"]["tightness"] or 0
        if tightness > _ROUNDING_ERROR:
            lowest = self.settings["iou"][0]
            caption += f" Of the loss to loose boxes, {figure(tightness)} comes at the IoUs above {lowest:g}."
        return Table(title, header, rows, caption)

    def _miss_table(self, name: str | None) -> Table:
        misses = self.misses()
        total = sum(misses.values())
        rows = [[reason, figure(count), share_text(count / total)] for reason, count in misses.items()]
        title = "Why objects are missed" if name is None else f"Why objects of {name} are missed"
        where = where_counted(self.boxes["threshold"] if self.boxes else None, self.settings)
        caption = f"{counted(total, 'object')} missed, {where}. {self._worded('Boxes')} of any score count as reasons."
        shows = {self._worded(words): show for words, show in _SHOWS.items()}
        leads = [{"show": shows[reason]} | ({} if name is None else {"class": name}) for reason in misses]
        return Table(title, ["reason", "objects", "share"], rows, caption, leads=leads)
