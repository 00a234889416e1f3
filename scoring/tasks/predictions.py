"""A valid submission in memory."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from scoring.data.chunks import chunks
from scoring.metrics import Scores


@dataclass(frozen=True, eq=False)
class Predictions:
    """What `SplitFolder.read_submission` gives, to be scored by the same split."""

    on: str  # "qualifying" or "probe"
    notes: list[str]
    # In the order of the published pairs or, for lists, of users and then items.
    scores: Scores
    are_lists: bool = False

    def __len__(self) -> int:
        return len(self.scores.score)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 that is the same for the same predictions, whatever the form and order of the file."""
        scores, digest = self.scores, hashlib.sha256()
        if self.are_lists:
            # Ranks and scores that give the same lists are the same predictions.
            frame = pl.DataFrame({"user": scores.user, "score": scores.score + 0.0}).set_sorted("user")
            lists = frame.group_by("user", maintain_order=True).agg(pl.col("score").rank("dense"))
            for column in (scores.user, scores.item, lists["score"].explode().to_numpy()):
                digest.update(column.astype("<u4").data)
        else:
            for chunk in chunks(len(self)):
                # Adding zero turns -0.0 into 0.0.
                digest.update(np.add(scores.score[chunk], 0.0, dtype="<f8").data)
        return digest.hexdigest()
