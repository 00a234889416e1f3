"""The script that takes a newcomer from nothing to a first score.

Left unchanged, it predicts exactly what the task's reference model does, so that the server can tell teams
who ran it from teams who share a file.
"""

import json
from importlib.resources import files
from string import Template

from scoring.baselines import bias, entries
from scoring.metrics import parse_metric
from scoring.tasks.base import Task
from scoring.tasks.imported.base import ImportedTask


def starter_script(*, task: Task, metric: str, slug: str, url: str) -> str:
    """Write a script for the competition `slug` on the server at `url`. It holds no token."""
    headline = parse_metric(metric)
    values = {
        "url": json.dumps(url.rstrip("/")),
        "slug": json.dumps(slug),
        "metric": json.dumps(headline.short_name),
        "k": headline.k or 10,
        "decimals": entries.DECIMALS,
        "long_list": min(entries.LONG_LIST, task.longest_list),
        "short_list": min(entries.SHORT_LIST, task.longest_list),
        "many_users": f"{entries.MANY_USERS:_}",
        "rounds": bias.ROUNDS,
        "item_damping": bias.ITEM_DAMPING,
        "user_damping": bias.USER_DAMPING,
    }
    parts = [task.starter, "imported_steps" if isinstance(task, ImportedTask) else "steps"]
    task_part = "\n\n\n".join(_template(name).substitute(values).rstrip() for name in parts)
    return _template("script").substitute(values, task_part=task_part)


def _template(name: str) -> Template:
    return Template(files(__name__).joinpath(f"{name}.py.template").read_text(encoding="utf-8"))
