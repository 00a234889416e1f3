"""What each web process keeps of a board for as long as it is unchanged.

Only what every reader of the board may see is kept. Access is checked, and one's own row marked, for each request.
Never call this under the lock, where a change may be half made and the mark is still the old one.
"""

import threading
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from competition.models import Competition
from competition.services.submissions import boards

_MOST_BOARDS, _MOST_READINGS = 8, 256
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class _Readings:
    def __init__(self) -> None:
        self.mark, self.lock = "", threading.RLock()
        self.kept: dict[object, Any] = {}


@lru_cache(_MOST_BOARDS)
def _readings_of(storage_key: str) -> _Readings:
    return _Readings()


def kept(
    read: Callable[Concatenate[Competition, _Arguments], _Result],
) -> Callable[Concatenate[Competition, _Arguments], _Result]:
    """Decorate a reading of a board, so that readers who ask the same share one answer. They must not change it."""

    @wraps(read)
    def keeping(competition: Competition, /, *given: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        readings, key = _readings_of(competition.storage_key), (read, given, *named.items())
        with readings.lock:  # so that a crowd waits for one reading
            if readings.mark != competition.board_mark or len(readings.kept) > _MOST_READINGS:
                readings.mark, readings.kept = competition.board_mark, {}
            if key not in readings.kept:
                readings.kept[key] = read(competition, *given, **named)
            return readings.kept[key]

    return keeping


kept_page = kept(boards.page)
