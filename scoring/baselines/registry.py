"""The reference models by name."""

from scoring.baselines.bias import Bias
from scoring.baselines.factors import Factors
from scoring.baselines.implicit import Implicit
from scoring.baselines.knn import Neighbours
from scoring.baselines.model import Model
from scoring.baselines.simple import Mean, Popular, Random
from scoring.data.errors import require_choice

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
    require_choice("model", name.lower(), MODELS)
    return MODELS[name.lower()]
