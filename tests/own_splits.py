"""Small files of an organiser's own, and the `holdout import` that reads them."""

import csv
import importlib
import io
import tomllib

from harness import ROOT
from tests.competition.cli.running import holdout

SEED = "a fixed seed of more than thirty-two characters"


def table(header, rows, separator=","):
    """Return CSV text. A list in a row becomes a cell with spaces between its items."""
    text = io.StringIO()
    cells = ([" ".join(map(str, cell)) if isinstance(cell, list) else cell for cell in row] for row in rows)
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([header.split(","), *cells])
    return text.getvalue()


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


class Desk:
    """A folder to work in. Its split is `out`."""

    def __init__(self, path):
        self.path, self.out = path, path / "out"
        path.mkdir(exist_ok=True)

    def file(self, name, content):
        (self.path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self.path / name

    def imported(self, answers, task, *flags, status=0, **files):
        """Import. Each keyword is a flag, such as `training`, with the text of its file."""
        named = [
            part
            for name, text in files.items()
            for part in (f"--{name}", self.file(f"{name}-file.csv", text))
        ]
        arguments = ["--out", self.out, "--task", task, "--seed", SEED, "--json", *flags, *named]
        return holdout("import", self.file("answers.csv", answers), *arguments, status=status)

    def split(self, ratings, *flags, status=0):
        arguments = ["--out", self.out, "--seed", SEED, "--json", *flags]
        return holdout("split", self.file("ratings.csv", ratings), *arguments, status=status)

    def score(self, submission, *metrics, on="all", status=0):
        flags = [part for metric in metrics for part in ("--metric", metric)]
        return holdout(
            "score", self.out, self.file("sent", submission), "--on", on, "--json", *flags, status=status
        )

    def values(self, submission, *metrics, on="all"):
        return list(self.score(submission, *metrics, on=on).json["metrics"].values())

    def rows(self, name):
        return rows_of(self.out / name)

    def public_bytes(self):
        return {path.name: path.read_bytes() for path in (self.out / "public").iterdir()}


def install_example_package(folder, monkeypatch, version=None):
    """Make the example metric package look installed, as its pyproject.toml describes it. Return its record."""
    source = ROOT / "examples" / "purchase-metric"
    project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
    record = folder / "site" / f"purchase_metric-{version or project['version']}.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {project['name']}\nVersion: {version or project['version']}\n")
    ((group, points),) = project["entry-points"].items()
    lines = [f"[{group}]", *(f"{name} = {target}" for name, target in points.items())]
    (record / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(source)
    monkeypatch.syspath_prepend(record.parent)
    importlib.invalidate_caches()
    return record
