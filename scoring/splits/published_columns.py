"""How ids, ratings and times are spelled. Every choice of spelling is made from published rows alone."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.arrays import Flags, Integers
from scoring.data.chunks import chunks
from scoring.data.numbers import plain_integers
from scoring.data.progress import Progress, silent
from scoring.splits.division import Division
from scoring.splits.labels import PROBE, QUALIFYING
from scoring.splits.ordering import sort_order
from scoring.splits.public_rows import days_since_1970


class PublishedIds:
    """The published ids of users or items. Mapped ones count from 1, with no gap to mark a hidden item."""

    def __init__(self, name: str, source_ids: pl.Series, used: NDArray[np.bool_], *, keep: bool) -> None:
        self.name = name
        self.codes = np.flatnonzero(used)
        self.source = source_ids.gather(self.codes)
        self._numbers = np.cumsum(used, dtype=np.int32)
        self._texts = source_ids if keep else None

    def of(self, codes: Integers) -> pl.Series:
        """Return the published ids of some codes."""
        if self._texts is None:
            return pl.Series(self.name, self._numbers.take(codes))
        return self._texts.gather(codes).alias(self.name)

    @property
    def dtype(self) -> pl.DataType:
        """The type for a typed file: integers wherever they lose nothing."""
        return pl.Int64() if self._texts is None or plain_integers(self.source) is not None else pl.String()


class PublishedColumns:
    """Turns entries into the frames that are written."""

    def __init__(self, division: Division, *, whole_ratings: bool) -> None:
        self.division = division
        self._entries = entries = division.entries
        settings = division.settings
        users, items = sum(division.user_counts.values()) > 0, division.published_items
        if settings.folds is not None:
            # All folds share one mapping, and what one fold hides the others publish.
            users, items = np.ones(entries.n_users, bool), np.ones(entries.n_items, bool)
        self.users = PublishedIds("user", entries.user_ids, np.asarray(users), keep=settings.keep_ids)
        self.items = PublishedIds("item", entries.item_ids, np.asarray(items), keep=settings.keep_ids)
        self.whole_ratings = whole_ratings
        self.times = "none" if entries.time is None else settings.publish_times
        if entries.time_is_order and self.times != "none":
            self.times = "order"

    def public_rows(self, label: int, progress: Progress = silent, stage: str = "") -> Iterator[pl.DataFrame]:
        """Yield training or probe as `user,item,rating[,time][,event]`. A user's events are in the order of time."""
        entries, marked = self._entries, self.division.labels == label
        pieces = self.marked_rows(marked, progress, stage)
        if self.division.settings.takes_events and entries.time is not None:
            pieces = self._in_time_order(marked, progress, stage)
        for rows in pieces:
            frame = self.answers(rows)
            if entries.event is not None and entries.event_ids is not None:
                frame.hstack(
                    [entries.event_ids.gather(entries.event.take(rows)).alias("event")], in_place=True
                )
            yield frame

    def _in_time_order(
        self, marked: Flags, progress: Progress = silent, stage: str = ""
    ) -> Iterator[Integers]:
        entries = self._entries
        assert entries.time is not None
        for block in entries.blocks():
            progress(stage, block.start / len(marked))
            rows = block.start + np.flatnonzero(marked[block])
            yield rows[sort_order(entries.user[rows], entries.time[rows])]

    @cached_property
    def _places(self) -> NDArray[np.int32]:
        """For each entry, how many of its user's published rows are no later. A line number would show the gaps."""
        entries, labels = self._entries, self.division.labels
        places = np.zeros(len(entries), np.int32)
        for rows in self._in_time_order(np.ones(len(entries), bool)):
            is_published = labels[rows] <= self._last_published
            counts = np.cumsum(is_published)
            places[rows] = counts - (counts - is_published)[entries.starts[entries.user[rows]] - rows.min()]
        return places

    @property
    def _last_published(self) -> int:
        """The last of the sets whose rows have their times published."""
        return PROBE if self.division.by_user else QUALIFYING

    def marked_rows(self, marked: Flags, progress: Progress = silent, stage: str = "") -> Iterator[Integers]:
        """Yield the numbers of the marked entries, in pieces of a size that is good to write."""
        for chunk in chunks(len(marked), times=8):
            progress(stage, chunk.start / len(marked))
            yield chunk.start + np.flatnonzero(marked[chunk])

    def pairs(self, user: Integers, item: Integers) -> pl.DataFrame:
        """Return `user,item`."""
        return pl.DataFrame([self.users.of(user), self.items.of(item)])

    def questions(self, rows: Integers) -> pl.DataFrame:
        """Return `user,item[,time]`."""
        pairs = self.pairs(self._entries.user.take(rows), self._entries.item.take(rows))
        if self.times == "none":
            return pairs
        if self.times == "order":
            return pairs.hstack([pl.Series("time", self._places.take(rows))])
        return pairs.hstack([self.days(rows) if self.times == "day" else self._moments(rows)])

    def answers(self, rows: Integers, *, whole: bool | None = None) -> pl.DataFrame:
        """Return `user,item,rating[,time]`. Ratings are all like 4 or all like 4.0, for type guessers."""
        if whole is None:
            whole = self.whole_ratings
        if self._entries.rating is None:
            ratings: NDArray[np.number] = np.ones(len(rows), np.int64)
        elif whole:
            ratings = self._entries.rating.take(rows).astype(np.int64)
        else:
            ratings = self._entries.rating.take(rows).astype(np.float64) + 0.0
        return self.questions(rows).insert_column(2, pl.Series("rating", ratings))

    def days(self, rows: Integers) -> pl.Series:
        """Return the UTC dates of some entries, as text."""
        assert self._entries.time is not None
        days = days_since_1970(self._entries.time.take(rows), self._entries.ticks_per_second)
        first, last = (int(days.min()), int(days.max())) if len(days) else (0, 0)
        if last - first >= len(days):
            return pl.Series("time", days).cast(pl.Date).cast(pl.String)
        # Formatting each date once and looking it up saves a third of the time that writing takes.
        calendar = pl.Series("time", np.arange(first, last + 1)).cast(pl.Date).cast(pl.String)
        return calendar.gather((days - first).astype(np.uint32))

    def _moments(self, rows: Integers) -> pl.Series:
        assert self._entries.time is not None
        seconds, ticks = np.divmod(
            self._entries.time.take(rows).astype(np.int64), self._entries.ticks_per_second
        )
        unit = 10**9 if self._second_digits == 9 else 10**6
        moments = seconds * unit + ticks * unit // self._entries.ticks_per_second
        return pl.Series("time", moments).cast(self.time_type)

    @property
    def time_type(self) -> pl.DataType:
        """The type of the time column."""
        if self.times != "exact":
            return pl.Int32() if self.times == "order" else pl.Date()
        return pl.Datetime("ns") if self._second_digits == 9 else pl.Datetime("us")

    @property
    def time_format(self) -> str:
        """The format of exact times."""
        fraction = f"%.{self._second_digits}f" if self._second_digits else ""
        return f"%Y-%m-%dT%H:%M:%S{fraction}Z"

    @cached_property
    def _second_digits(self) -> int:
        """The decimals of a second that the published times need."""
        time, ticks = self._entries.time, self._entries.ticks_per_second
        if time is None or self.times != "exact" or ticks == 1:
            return 0
        step = 10**9
        for chunk in chunks(len(time)):
            public = time[chunk][self.division.labels[chunk] <= self._last_published].astype(np.int64)
            step = int(np.gcd.reduce(public % ticks * 10**9 // ticks, initial=step))
        return next(digits for digits in (0, 3, 6, 9) if step % 10 ** (9 - digits) == 0)
