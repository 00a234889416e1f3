"""The script that takes a newcomer from nothing to a first score.

Left unchanged, it predicts exactly what the task's reference model does, so that the server can tell teams
who ran it from teams who share a file.
"""

import json
from importlib.resources import files
from string import Template

from scoring.baselines import bias, submission
from scoring.data.errors import require_choice
from scoring.tasks import TASKS

__all__ = ["starter_script"]


def starter_script(*, task: str, metric: str, slug: str, url: str) -> str:
    """The source of a script for the competition `slug` on the server at `url`. It holds no token."""
    require_choice("task", task, TASKS)
    cutoff = metric.partition("@")[2]
    values = {
        "url": json.dumps(url.rstrip("/")),
        "slug": json.dumps(slug),
        "metric": json.dumps(metric),
        "k": int(cutoff or 10),
        "decimals": submission.DECIMALS,
        "long_list": submission.LONG_LIST,
        "short_list": submission.SHORT_LIST,
        "many_users": f"{submission.MANY_USERS:_}",
        "rounds": bias.ROUNDS,
        "item_damping": bias.ITEM_DAMPING,
        "user_damping": bias.USER_DAMPING,
    }
    return _template("script").substitute(values, task_part=_template(task).substitute(values).rstrip())


def _template(name: str) -> Template:
    return Template(files(__name__).joinpath(f"{name}.py.template").read_text(encoding="utf-8"))
