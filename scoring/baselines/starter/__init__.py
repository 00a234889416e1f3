"""The script, the notebook and the few lines that take a newcomer from nothing to a first score.

Left unchanged, the first two predict exactly what the task's reference model does, so that the server can tell
teams who ran them from teams who share a file.
"""

import json
import re
from importlib.resources import files
from string import Template

from scoring.baselines import bias, entries
from scoring.metrics import parse_metric
from scoring.tasks.base import Task
from scoring.tasks.imported.base import ImportedTask


def starter_script(*, task: Task, metric: str, slug: str, url: str) -> str:
    """Write a script for the competition `slug` on the server at `url`. It holds no token."""
    values = _values(task, metric) | _place(slug, url)
    task_part = "\n\n\n".join(_parts(task, values))
    return _template("script.py").substitute(values, task_part=task_part)


def starter_notebook(*, task: Task, metric: str, slug: str, url: str, wheel: str) -> str:
    """Write the same model as a Jupyter notebook, which installs the client from `wheel`."""
    values = _values(task, metric) | _place(slug, url)
    model, steps, _ = _parts(task, values)
    text = _template("notebook.py").substitute(values, wheel=wheel, model=model, steps=steps)
    cells = []
    for number, (kind, source) in enumerate(re.findall(r"# %% (\w+)\n(.*?)\n(?=# %%|\Z)", text, re.DOTALL)):
        unrun: dict[str, object] = {"execution_count": None, "outputs": []} if kind == "code" else {}
        cells.append({"id": f"cell-{number}", "cell_type": kind, "metadata": {}, "source": source, **unrun})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells}, indent=1
    )


def python_lines(*, slug: str, url: str) -> str:
    return _template("lines.py").substitute(_place(slug, url)).rstrip()


def r_lines(*, slug: str, url: str) -> str:
    return _template("lines.R").substitute(_place(slug, url)).rstrip()


def _place(slug: str, url: str) -> dict[str, object]:
    return {"url": json.dumps(url.rstrip("/")), "slug": json.dumps(slug)}


def _values(task: Task, metric: str) -> dict[str, object]:
    headline = parse_metric(metric)
    return {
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


def _parts(task: Task, values: dict[str, object]) -> list[str]:
    """Return the code of the model, of the steps that use it, and of naming the columns of ids."""
    kind = "imported_" if isinstance(task, ImportedTask) else ""
    names = (task.starter, f"{kind}steps", f"{kind}ids")
    return [_template(f"{name}.py").substitute(values).rstrip() for name in names]


def _template(name: str) -> Template:
    return Template(files(__name__).joinpath(f"{name}.template").read_text(encoding="utf-8"))
