"""What an organiser can set.

Each field is a flag, a keyword and a form's field, and survives a trip through JSON.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadSettings:
    """What cannot be guessed about a ratings file."""

    columns: str | None = None  # such as "user,item,_,rating"
    skip_bad_rows: bool = False
    date_order: str | None = None  # "dmy" or "mdy", for dates such as 01/02/2024
    decimal: str | None = None  # "." or ",", for numbers such as 1,234
    encoding: str | None = None
    member: str | None = None  # the file in an archive, or the sheet in a workbook
    layout: str | None = None  # "lists", for a user and then their items on each line
    time_from_order: bool = False


@dataclass(frozen=True)
class SplitSettings:
    """How ratings are divided and published. None means the task's or the protocol's default."""

    task: str = "rating"
    protocol: str | None = None
    keep_ids: bool = False
    publish_times: str = "day"  # "day", "exact" or "none"
    also: tuple[str, ...] = ()  # further forms of the public files: "parquet", "netflix"
    scale: tuple[float, float] | None = None  # by default, the range of the public ratings
    warm: bool = False
    last: int | None = None  # netflix
    share: float | None = None  # random, debiased
    per_user: bool = False  # random
    cuts: tuple[str, ...] = ()  # temporal: two shares ("0.8", "0.9") or two ISO dates
    power: float | None = None  # debiased
    folds: int | None = None  # kfold
    validation: float | None = None  # kfold: the share of each fold's training rows that becomes its probe
    negatives: int | None = None  # sampled
    negative_sampling: str | None = None  # sampled: "uniform" or "popularity"
    until: str | None = None  # an ISO date. Rows from then on are left out
    keep_repeats: bool = False  # topn
    target: tuple[str, ...] = ()  # topn: the events that are answers
    empty: str | None = None  # topn: "skip" or "zero"

    @property
    def takes_events(self) -> bool:
        """Whether every row is an entry, and not just one of each user and item."""
        return self.keep_repeats or bool(self.target)


@dataclass(frozen=True)
class MetricSettings:
    """The parameters of the metrics."""

    relevant: float | None = None
    neutral: float | None = None
    half_life: float = 5.0
    gain: str = "exponential"  # or "linear"
    clip: bool = False
    diversity: str = "users"  # or "genres"


@dataclass(frozen=True)
class ImportSettings:
    """What an organiser's own answer file holds. A column that is None is told from the header, and "" is none."""

    task: str = "rating"
    query: tuple[str, ...] = ()
    item: str | None = None
    value: tuple[str, ...] = ()
    usage: str | None = None
    group: str | None = None
    part: str | None = None
    empty: str | None = None  # "skip" or "zero"
    drop_seen: bool = False
    quiz_share: float | None = None
    scale: tuple[float, float] | None = None
    training_columns: str | None = None  # as `ReadSettings.columns`
