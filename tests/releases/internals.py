"""All that the pins need from inside Holdout. When code moves, this is the only file here to change.

The scripts in fixtures/pinning record with it too, so a new release is pinned before it changes.
"""

from competition.cli import main
from scoring.folder.split_folder import SplitFolder

__all__ = ["main", "parse_upload"]


def parse_upload(folder, upload, on):
    """Read an upload, and return its digest, its notes and its rows of user, item and score."""
    split = SplitFolder(folder)
    predictions = split.read_submission(upload, on)
    question, scores = split.judge(on).question, predictions.scores
    users, items = question.users.text.to_list(), question.items.text.to_list()
    rows = zip(scores.user.tolist(), scores.item.tolist(), scores.score.tolist(), strict=True)
    return predictions.digest, predictions.notes, [(users[u], items[i], score) for u, i, score in rows]
