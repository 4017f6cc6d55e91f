"""What to compute beside AP: the unit, the operating point and the intervals."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from detecteval.analysis.document import Document
from detecteval.analysis.requirements import with_requirements
from detecteval.binary.intervals import PROPORTION_METHODS
from detecteval.binary.operating import Rule
from detecteval.binary.record import Reporting
from detecteval.binary.resampling import Draws
from detecteval.binary.uncertainty import LOGIT_UNDER
from detecteval.data.problems import InputError
from detecteval.options.values import choice, number, share, whole_number

DEFAULT_THRESHOLD = 0.5
DEFAULT_RESAMPLES = 1000
_FEWEST_RESAMPLES = 20
TARGETS = {"who-tb-2014": {"sensitivity": 0.9, "specificity": 0.7}}
TARGET_TITLES = {"who-tb-2014": "the WHO's minimum for tuberculosis triage"}


@dataclass(frozen=True, kw_only=True)
class Plan:
    """At most one of `threshold`, `rule` and `thresholds` is set."""

    reporting: Reporting
    threshold: float | None = None
    rule: Rule | None = None
    thresholds: Mapping[str, float | None] | None = None
    target: str | None = None
    unit: str = "image"
    localized: bool = False
    bootstrap: int = 0
    seed: int = 0

    @classmethod
    def of(cls, given: Mapping[str, Any], units: tuple[str, ...] = ("row",), *, grouped: bool = False) -> "Plan":
        """From a public function's arguments. `units` are those it allows beside the group, the default first."""
        ways = [name for name in ("threshold", "at", "thresholds_from") if given.get(name) is not None]
        if len(ways) > 1:
            flags = " and ".join(f"--{name.replace('_', '-')}" for name in ways)
            raise InputError(f"{flags} each set the threshold. Give one of them.")
        target = _optional(choice, given, "target", TARGETS)
        at = f"sensitivity={TARGETS[target]['sensitivity']}" if target and not ways else given.get("at")
        unit = choice("unit", given.get("unit") or ("group" if grouped else units[0]), (*units, "group"))
        if unit == "group" and not grouped:
            raise InputError(
                f"--unit group needs the groups. Give {'--groups FILE' if 'image' in units else '--group COLUMN'}."
            )
        resamples = whole_number("bootstrap", given.get("bootstrap") or 0)
        return cls(
            reporting=Reporting(
                share("ci_level", given["ci_level"]),
                choice("interval", given["interval"], PROPORTION_METHODS),
                _optional(share, given, "prevalence"),
                _optional(share, given, "max_fpr", may_be_one=True),
            ),
            threshold=_optional(number, given, "threshold"),
            rule=None if at is None else Rule.parse(at),
            thresholds=given.get("thresholds_from"),
            target=target,
            unit=unit,
            localized=bool(given.get("localized")),
            bootstrap=resamples and whole_number("bootstrap", resamples, least=_FEWEST_RESAMPLES),
            seed=whole_number("seed", given.get("seed", 0)),
        )

    @property
    def sets_threshold(self) -> bool:
        return not (self.threshold is None and self.rule is None and self.thresholds is None)

    @property
    def common_threshold(self) -> float | None:
        return self.threshold if self.sets_threshold else DEFAULT_THRESHOLD

    def draws(self, clusters: int) -> Draws:
        return Draws(clusters, self.bootstrap or DEFAULT_RESAMPLES, self.seed)

    def interval_settings(self) -> dict[str, Any]:
        ci_level, interval, prevalence, _ = self.reporting
        return {
            "target": self.target,
            "prevalence": prevalence,
            "ci_level": ci_level,
            "interval": interval,
            "ratio_interval": "log",
        }

    def settings(self, *, nested: bool, resampled: str) -> dict[str, Any]:
        """`resampled` names the outermost level."""
        resamples = self.bootstrap or (DEFAULT_RESAMPLES if nested else None)
        return {
            "unit": self.unit,
            "localized": self.localized,
            "threshold": self.common_threshold,
            "at": self.rule and str(self.rule),
            "thresholds": self.thresholds and dict(self.thresholds),
            "max_fpr": self.reporting.max_fpr,
            **self.interval_settings(),
            "auc_interval": "bootstrap" if nested else "delong",
            "delong_on_logit_under": None if nested else LOGIT_UNDER,
            "nested": nested,
            "bootstrap": resamples,
            "resampled": resamples and resampled,
            "seed": self.seed if resamples else None,
        }

    def held_to_target(self, document: Document, path: str) -> Document:
        """Adds the target's requirements on the BINARY records at `path`."""
        bounds = TARGETS[self.target] if self.target else {}
        return with_requirements(document, [f"{path}/{name}>={bound}" for name, bound in bounds.items()])


def _optional(check: Any, given: Mapping[str, Any], name: str, *args: Any, **kwargs: Any) -> Any:
    return None if given.get(name) is None else check(name, given[name], *args, **kwargs)
