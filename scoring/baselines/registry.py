"""The reference models by name."""

from scoring.baselines.bias import Bias
from scoring.baselines.factors import Factors
from scoring.baselines.implicit import Implicit
from scoring.baselines.knn import Neighbours
from scoring.baselines.model import Model
from scoring.baselines.simple import Mean, Popular, Random
from scoring.data.errors import require_choice
from scoring.tasks.base import Task
from scoring.tasks.imported.base import SAMPLE

MODELS: dict[str, type[Model]] = {
    "mean": Mean,
    "random": Random,
    "popular": Popular,
    "bias": Bias,
    "knn": Neighbours,
    "mf": Factors,
    "implicit": Implicit,
}


def find_model(name: str) -> type[Model]:
    """Return the named model, or refuse a name that no model has."""
    require_choice("model", name.lower(), MODELS)
    return MODELS[name.lower()]


def models_for(task: Task) -> list[str]:
    """Name the models that are worth running on a task."""
    if task.reference == SAMPLE:
        return []
    usable = {name: model for name, model in MODELS.items() if task.knows_users or not model.is_personal}
    return [
        name
        for name, model in usable.items()
        if (model.suits_values if task.predicts_values else model.suits_rankings)
    ]
