"""Which models are runs of one recipe."""

from collections.abc import Callable, Collection

from detecteval.data.keys import look_alikes
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.tables.pairs import PairTable
from detecteval.options.inputs import RecipesInput

_TABLE = PairTable(
    members=("model", "run", "checkpoint", "name", "path", "file"),
    sets=("recipe", "method", "config", "configuration", "experiment", "variant", "group"),
)


def read_recipes(
    given: RecipesInput, models: Collection[str], model_meant: Callable[[str], str], encoding: str | None
) -> tuple[dict[str, list[str]], list[CodedWarning]]:
    """Each recipe's models, in their order. Rows for other models are passed over."""
    pairs = _TABLE.read(given, spell("recipes"), lambda cell: model_meant(cell) in models, encoding)
    recipe_of = {model_meant(entry): recipe for entry, recipe in pairs.set_of.items()}
    if lacking := [model for model in models if not recipe_of.get(model)]:
        raise InputError(
            f"{pairs.origin}: gives no recipe for {counted(len(lacking), 'model')} ({examples(lacking)}); it lists "
            f"{examples(list(pairs.set_of)) or 'none'}. List every model by its name or path."
        )
    recipes: dict[str, list[str]] = {}
    for model in models:
        recipes.setdefault(recipe_of[model], []).append(model)
    if alike := look_alikes(recipes):
        raise InputError(
            f"{pairs.origin}: recipes differ only by case, spacing or a stop ({examples(alike)}). "
            "Spell one recipe one way, and give different ones different names."
        )
    if len(recipes) == 1:
        raise InputError(f"{pairs.origin}: all models have the recipe {next(iter(recipes))!r}. Give at least two.")
    if single := [name for name, runs in recipes.items() if len(runs) == 1]:
        raise InputError(
            f"{pairs.origin}: one run cannot show how much seeds matter, and {examples(single)} has only one. "
            f"Give each recipe two or more runs, or compare the models without {spell('recipes')}."
        )
    return recipes, list(pairs.warnings)
