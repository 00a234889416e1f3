"""Noticing which files this process opens. An audit hook can never be removed, so all tests share one."""

import sys
from functools import cache


@cache
def _watched():
    lists_by_path = {}

    def note(event, arguments):
        if event == "open":
            for asked in lists_by_path.get(str(arguments[0]), ()):
                asked.append(arguments)

    sys.addaudithook(note)
    return lists_by_path


def watch(path):
    """Return a list that grows whenever this process tries to open the file."""
    asked = []
    _watched().setdefault(str(path), []).append(asked)
    return asked
