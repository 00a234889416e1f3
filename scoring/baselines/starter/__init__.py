"""The script that takes a newcomer from nothing to a first score.

Left unchanged, it predicts exactly what the task's reference model does, so that the server can tell teams
who ran it from teams who share a file.
"""

import json
from importlib.resources import files
from string import Template

from scoring.baselines import baseline_file, bias
from scoring.tasks import find_task


def starter_script(*, task: str, metric: str, slug: str, url: str) -> str:
    """Write a script for the competition `slug` on the server at `url`. It holds no token."""
    chosen, cutoff = find_task(task), metric.partition("@")[2]
    values = {
        "url": json.dumps(url.rstrip("/")),
        "slug": json.dumps(slug),
        "metric": json.dumps(metric),
        "k": int(cutoff or 10),
        "decimals": baseline_file.DECIMALS,
        "long_list": min(baseline_file.LONG_LIST, chosen.longest_list),
        "short_list": min(baseline_file.SHORT_LIST, chosen.longest_list),
        "many_users": f"{baseline_file.MANY_USERS:_}",
        "rounds": bias.ROUNDS,
        "item_damping": bias.ITEM_DAMPING,
        "user_damping": bias.USER_DAMPING,
    }
    task_part = _template(chosen.starter).substitute(values).rstrip()
    return _template("script").substitute(values, task_part=task_part)


def _template(name: str) -> Template:
    return Template(files(__name__).joinpath(f"{name}.py.template").read_text(encoding="utf-8"))
