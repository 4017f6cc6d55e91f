"""What to compute beside AP: the unit, the operating point and the intervals."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from detecteval.analysis.froc import FrocRules
from detecteval.analysis.requirements import AnyDocument, with_requirements
from detecteval.analysis.schema import Settings
from detecteval.binary.operating import FALSE_ALARMS, Rule
from detecteval.binary.record import Reporting
from detecteval.binary.resampling import Draws
from detecteval.binary.stored import shared_among
from detecteval.binary.uncertainty import LOGIT_UNDER
from detecteval.data.columns import CERTAIN
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.options.strata import StrataColumn

DEFAULT_THRESHOLD = 0.5
DEFAULT_RESAMPLES = 1000
_USUAL_FROC = FrocRules()
TARGETS = {"who-tb-2014": {"sensitivity": 0.9, "specificity": 0.7}}
TARGET_TITLES = {"who-tb-2014": ("WHO 2014", "the minimum for tuberculosis triage")}  # its name, and what it is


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
    shared_threshold: bool = False
    froc: FrocRules = _USUAL_FROC
    strata: tuple[StrataColumn, ...] = ()
    unscored: bool = False

    @classmethod
    def of(
        cls,
        options: Mapping[str, Any],
        thresholds: Mapping[str, float | None] | None = None,
        *,
        default_unit: str = "row",
        groups_option: str = "group",
    ) -> "Plan":
        """From a command's checked options, and the `thresholds` that were read from its `thresholds_from`."""
        _refuse_what_needs_scores(options)
        rule = _rule_of(options)
        _refuse_unfit_rule(rule, options)
        reporting = Reporting(
            ci_level=options["ci_level"],
            interval=options["interval"],
            prevalence=options["prevalence"],
            max_fpr=options.get("max_fpr"),
            auc_interval=options.get("auc_interval", "score"),
        )
        return cls(
            reporting=reporting,
            threshold=options.get("threshold"),
            rule=rule,
            thresholds=thresholds,
            target=options["target"],
            unit=_unit_of(options, default_unit, groups_option),
            localized=options.get("localized", False),
            bootstrap=options.get("bootstrap") or 0,
            seed=options.get("seed", 0),
            shared_threshold=options.get("shared_threshold", False) or shared_among(thresholds) is not None,
            froc=_froc_of(options),
            strata=options.get("strata") or (),
            unscored=options.get("unscored", False),
        )

    @property
    def sets_threshold(self) -> bool:
        return not (self.threshold is None and self.rule is None and self.thresholds is None)

    @property
    def common_threshold(self) -> float | None:
        if self.unscored:
            return CERTAIN
        return self.threshold if self.sets_threshold else DEFAULT_THRESHOLD

    @property
    def resamples(self) -> int:
        """Nested units are resampled even without `bootstrap`."""
        return self.bootstrap or DEFAULT_RESAMPLES

    def draws(self, clusters: int) -> Draws:
        return Draws(clusters, self.resamples, self.seed)

    def interval_settings(self) -> Settings:
        """The settings that apply to a bare confusion matrix too."""
        return {
            "target": self.target,
            "prevalence": self.reporting.prevalence,
            "ci_level": self.reporting.ci_level,
            "interval": self.reporting.interval,
            "ratio_interval": "log",
        }

    def settings(self, *, nested: bool, resampled: str) -> Settings:
        """`resampled` names the outermost level: the image or the group."""
        is_resampled = bool(self.bootstrap) or nested
        auc_interval = self.reporting.auc_interval
        if nested and auc_interval == "delong":  # DeLong's variance is for independent units
            auc_interval = "bootstrap"
        return {
            "unit": self.unit,
            "localized": self.localized,
            "threshold": None if self.unscored else self.common_threshold,
            "at": None if self.rule is None else str(self.rule),
            "thresholds": None if self.thresholds is None else dict(self.thresholds),
            "max_fpr": self.reporting.max_fpr,
            **self.interval_settings(),
            "auc_interval": auc_interval,
            "delong_on_logit_under": LOGIT_UNDER if auc_interval == "delong" else None,
            "nested": nested,
            "bootstrap": self.resamples if is_resampled else None,
            "resampled": resampled if is_resampled else None,
            "seed": self.seed if is_resampled else None,
            **self._settings_on_request(),
        }

    def _settings_on_request(self) -> Settings:
        given = {"shared_threshold": self.shared_threshold, "strata": list(map(str, self.strata))}
        return {name: value for name, value in given.items() if value} | self.froc.settings()

    def held_to_target(self, document: AnyDocument, path: str) -> AnyDocument:
        """Adds the target's requirements on the BINARY records at `path`."""
        if not self.target:
            return document
        bounds = TARGETS[self.target]
        return with_requirements(document, [f"{path}/{name}>={bound}" for name, bound in bounds.items()])


def _rule_of(options: Mapping[str, Any]) -> Rule | None:
    """A target chooses the threshold for its sensitivity, unless an option sets the threshold."""
    ways = [name for name in ("threshold", "at", "thresholds_from") if options.get(name) is not None]
    if len(ways) > 1:
        raise InputError(f"{' and '.join(map(spell, ways))} each set the threshold. Give one of them.")
    if ways == ["at"]:
        return Rule.parse(options["at"])
    if options["target"] and not ways and not options.get("unscored"):
        return Rule("sensitivity", TARGETS[options["target"]]["sensitivity"])
    return None


def _refuse_unfit_rule(rule: Rule | None, options: Mapping[str, Any]) -> None:
    if options.get("shared_threshold") and rule is None:
        raise InputError(f"{spell('shared_threshold')} is for a rule that chooses it. Give {spell('at', 'f1')} too.")
    has_boxes = "shared_threshold" in options
    if rule is not None and rule.name == FALSE_ALARMS and not has_boxes:
        raise InputError(
            f"{spell('at', options['at'])} counts a detector's boxes. For rows, give {spell('at', 'specificity=X')}."
        )


def _refuse_what_needs_scores(options: Mapping[str, Any]) -> None:
    if not options.get("unscored"):
        return
    ranking = ("threshold", "at", "thresholds_from", "max_fpr", "max_dets")
    given = [name for name in ranking if options[name] is not None]
    given += [*FrocRules.of(options).settings(), *(["shared_threshold"] if options["shared_threshold"] else [])]
    given += ["auc_interval"] if options["auc_interval"] != "score" else []
    if given:
        raise InputError(f"{spell(given[0])} needs scores, which {spell('unscored')} does without. Give one of them.")


def _froc_of(options: Mapping[str, Any]) -> FrocRules:
    rules = FrocRules.of(options)
    if rules.per == "group" and options["groups"] is None:
        raise InputError(f"{spell('froc_per', 'group')} needs the groups. Give {spell('groups')}.")
    return rules


def _unit_of(options: Mapping[str, Any], default_unit: str, groups_option: str) -> str:
    unit: str | None = options.get("unit")
    if options.get(groups_option) is not None:
        return unit or "group"
    if unit == "group":
        raise InputError(f"{spell('unit', 'group')} needs the groups. Give {spell(groups_option)}.")
    return unit or default_unit
