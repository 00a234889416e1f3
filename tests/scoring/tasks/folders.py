"""Split folders small enough to score by hand."""

import hashlib
import json

import pytest

from scoring.data.errors import InputError
from scoring.data.settings import MetricSettings, SplitSettings
from scoring.folder.manifest import Manifest
from scoring.folder.split_folder import SplitFolder

PAIRS = [(1, 12), (1, 30), (2, 12), (2, 45), (3, 7), (14, 30)]
VALUES = [4.5, 2.0, 3.25, 1.0, 5.0, 3.5]
ROWS = [(*pair, value) for pair, value in zip(PAIRS, VALUES, strict=True)]
QUIZ = [(1, 12, 5), (2, 45, 2), (14, 30, 3)]  # errors -0.5, -1, 0.5
TEST = [(1, 30, 4), (2, 12, 3), (3, 7, 4)]  # errors -2, 0.25, 1
PROBE = [(1, 45, 3), (2, 30, 4), (3, 12, 1), (14, 12, 2)]
TRAINING = [(1, 7, 4), (2, 7, 2), (3, 30, 5), (14, 7, 1), (14, 45, 3)]


def csv(header, rows, separator=","):
    lines = [separator.join(map(str, row)) for row in rows]
    return "\n".join([header, *lines] if header else lines) + "\n"


def write_folder(root, task, files, *, keep_ids=False, **metric_settings):
    """`files` maps a name such as "quiz" to its header and rows."""
    checksums = {}
    for name, (header, rows) in files.items():
        path = root / ("secret" if name in ("quiz", "test") else "public") / f"{name}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(csv(header, rows))
        if path.parent.name == "public":
            checksums[path.name] = hashlib.sha256(path.read_bytes()).hexdigest()
    manifest = Manifest(
        task=task,
        protocol="leave-one-out",
        settings=SplitSettings(task=task, keep_ids=keep_ids),
        metric_settings=MetricSettings(**metric_settings),
        scale=(1, 5),
        counts={name: len(files[name][1]) for name in ("training", "probe", "qualifying", "quiz", "test")},
        checksums=checksums,
    )
    (root / "public/manifest.json").write_text(json.dumps(manifest.to_json()))
    return SplitFolder(root)


def rated(**sets):
    return {name: ("user,item,rating", rows) for name, rows in sets.items()}


def rating_folder(root, *, users=None, items=None, quiz=QUIZ, test=TEST, **metric_settings):
    """`users` and `items` rename some ids, which are then kept as text."""

    def renamed(rows):
        return [((users or {}).get(u, u), (items or {}).get(i, i), *rest) for u, i, *rest in rows]

    files = rated(training=renamed(TRAINING), probe=renamed(PROBE), quiz=renamed(quiz), test=renamed(test))
    files["qualifying"] = "user,item,time", [(*pair, "2020-01-31") for pair in renamed(PAIRS)]
    return write_folder(root, "rating", files, keep_ids=bool(users or items), **metric_settings)


def sampled_folder(root):
    files = rated(training=TRAINING, probe=[(1, 45, 1)], quiz=[(1, 30, 1)], test=[(2, 12, 1)])
    files["qualifying"] = "user,item", [(1, 12), (1, 30), (1, 50), (2, 12), (2, 30), (2, 45)]
    files["probe_candidates"] = "user,item", [(1, 12), (1, 45), (1, 50)]
    return write_folder(root, "sampled", files)


def topn_folder(root, catalogue=(7, 12, 30, 45, 50), keep_ids=False):
    """With a, b, c, d, e the catalogue: everyone has seen a, and user 1 has b in probe."""
    a, b, c, d, e = catalogue[:5]
    files = rated(
        training=[(1, a, 1), (2, a, 1), (3, a, 1), *((9, item, 1) for item in catalogue)],
        probe=[(1, b, 1), (9000, b, 1)],
        quiz=[(1, c, 1), (3, e, 1)],
        test=[(2, b, 1), (2, d, 1)],
    )
    files["qualifying"] = "user", [(1,), (2,), (3,)]
    files["items"] = "item", [(item,) for item in catalogue]
    return write_folder(root, "topn", files, keep_ids=keep_ids)


def submit(folder, content, on="qualifying"):
    path = folder.path("upload")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder.read_submission(path, on)


def refusal(folder, content, on="qualifying"):
    with pytest.raises(InputError) as caught:
        submit(folder, content, on)
    return str(caught.value)
