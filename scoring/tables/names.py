"""What the name of a column means, and which column a header gives to a role."""

import re
import unicodedata
from collections.abc import Callable

from scoring.data.errors import InputError
from scoring.data.phrases import shown

# Each list runs from the surest name to the least sure, which settles a file that has several.
_NAMES = {
    "user": "user uid reviewer customer cust member visitor person account client profile listener reader "
    "viewer rater username login author usuario utilisateur benutzer nutzer u",
    "item": "item iid movie film asin isbn product book joke artist song track anime game business recipe "
    "video article content app beer place venue poi sku stockcode parentasin album news show work "
    "itemname movietitle title mid sid i",
    "rating": "rating overall stars star score rate grade vote weight plays playcount count listens "
    "listencount clicks views value label relevance preference feedback bewertung r",
    "time": "timestamp unixreviewtime unixtime unixtimestamp datetime time ts date ratedat createdat "
    "eventtime epoch created updatedat reviewtime day when datum fecha t",
}
_RANKS = {name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())}
_ID_ENDINGS = ("id", "ids", "idx", "index", "no", "number", "key", "code", "s")
_ENDINGS = {"user": _ID_ENDINGS, "item": _ID_ENDINGS, "rating": ("s", "value"), "time": ("s", "ms", "utc")}
_LAST_WORDS = {"rating": ("rating", "score", "stars"), "time": ("timestamp", "date", "time", "at")}
_LAST_WORD_RANK = 1000
_OTHER_HEADINGS = re.compile("predictions?|predicted|pred|est|estimate|rank|id|genres?|name|year")
_LISTS = {"items", "itemids", "list", "itemlist", "recommendations", "recs", "recommendeditems", "topn"}
_PREDICTION = re.compile(r"pred|estimat|forecast|^est$|hat$")
_ROW_NUMBERS = re.compile(r"(unnamed\d*|index|indexlevel\d+|level\d+|row|rowid|rownames?|rownumber)?")
_IN_PLACE_OF_USER = re.compile(r"(session|basket|playlist|query)(id|idx|key|no|number)?")
_RESPONSE = re.compile(
    r"(is|has|was|did)?(click(ed)?|liked?|purchased?|bought|buy|watched|converted|relevant|positive|target|y)"
)
_MEASURES = {
    "rank": "ranks?|ranking|rnk|position|pos|place|order",
    "distance": "distances?|dist|dissimilarity|loss|cost|error",
    "score": "scores?|similarity|sim|probability|proba?|confidence|logit|likelihood|relevance|affinity|rating",
}
_INVERTING = re.compile("neg|negative|negated|minus|inv|inverse|reciprocal|reversed?")


def _words(name: str) -> list[str]:
    # RecBole writes a type after a colon, and people write a unit in brackets.
    bare = re.sub(r":(token|float)(_seq)?$|[(\[].*", "", unicodedata.normalize("NFKC", name[:200]).strip())
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).lower())


def plain_name(name: str) -> str:
    """Drop case, punctuation, type and unit: `User-ID` and `user_id:token` give `userid`."""
    return "".join(_words(name))


def ranked_role(name: str) -> tuple[str, int] | None:
    """Return the role that a name suggests, and a rank that is lower for a surer name."""
    words = _words(name)
    plain = "".join(words)
    if plain in _RANKS:
        return _RANKS[plain]
    for role, endings in _ENDINGS.items():
        for stem in (plain.removeprefix("id"), *(plain.removesuffix(ending) for ending in endings)):
            if len(stem) > 2 and stem in _RANKS and _RANKS[stem][0] == role:
                return _RANKS[stem]
    for role, last_words in _LAST_WORDS.items():
        if 1 < len(words) <= 3 and words[-1] in last_words:
            return role, _LAST_WORD_RANK + last_words.index(words[-1])
    return None


def role_of(name: str) -> str | None:
    """Return `user`, `item`, `rating` or `time`, or None for a name that says none of these."""
    found = ranked_role(name)
    return found[0] if found else None


def columns_named(
    role: str,
    header: list[str],
    *,
    is_sure: Callable[[int], bool] = lambda column: True,
    tie_advice: Callable[[], str] | None = None,
) -> list[int]:
    """Return the columns whose names suggest a role, the surest first. With `tie_advice`, refuse a tie."""
    doubts = {
        column: (not is_sure(column), found[1])
        for column, found in enumerate(map(ranked_role, header))
        if found and found[0] == role
    }
    columns = sorted(doubts, key=doubts.__getitem__)
    if tie_advice and len(columns) > 1 and doubts[columns[0]] == doubts[columns[1]]:
        first, second = (shown(header[column]) for column in columns[:2])
        raise InputError(f"both {first} and {second} could be the {role} column. ", tie_advice())
    return columns


def columns_ids_first(role: str, header: list[str]) -> list[int]:
    """Return the columns whose names suggest a role, with `user_id` before `user`."""
    return columns_named(role, header, is_sure=lambda at: names_an_id(header[at]))


def columns_or_stand_ins(role: str, header: list[str]) -> list[int]:
    """Return the columns that are named for a role, and then those that will do as the user."""
    stand_ins = [at for at, name in enumerate(header) if role == "user" and stands_for_user(name)]
    return columns_ids_first(role, header) + stand_ins


def names_an_id(name: str) -> bool:
    return plain_name(name).endswith(("id", "asin", "isbn"))


def is_heading(cell: str) -> bool:
    """Say whether a cell is a name that tables of ratings, predictions or items give to a column."""
    return role_of(cell) is not None or bool(_OTHER_HEADINGS.fullmatch(plain_name(cell)))


def names_lists(name: str) -> bool:
    return plain_name(name) in _LISTS


def names_predictions(name: str) -> bool:
    return bool(_PREDICTION.search(plain_name(name)))


def names_row_numbers(name: str) -> bool:
    """Say whether this is what pandas or R calls its index, which may be nothing."""
    return bool(_ROW_NUMBERS.fullmatch(plain_name(name)))


def names_ids_or_rows(name: str) -> bool:
    """Say whether numbers under this name are only labels, and so neither ratings nor times."""
    return names_row_numbers(name) or plain_name(name).endswith(("id", "index"))


def names_a_response(name: str) -> bool:
    """Say whether a column of yes and no under this name says if the user took to the item."""
    return bool(_RESPONSE.fullmatch(plain_name(name)))


def stands_for_user(name: str) -> bool:
    """Say whether the column, such as a session, will do as the user in a table that has none."""
    return bool(_IN_PLACE_OF_USER.fullmatch(plain_name(name)))


def names_events(name: str) -> bool:
    return plain_name(name) in ("event", "eventtype", "action")


def measure_of(name: str) -> str | None:
    """Return `rank` or `distance`, whose lowest is the best; `score`, whose highest is; or None.

    The last word that says anything decides: `rank_score` is a score, and `score_rank` a rank.
    """
    words = _words(name)
    if any(map(_INVERTING.fullmatch, words)):
        return None
    for word in reversed(words):
        for measure, pattern in _MEASURES.items():
            if re.fullmatch(pattern, word):
                return measure
        if not re.fullmatch(r"pred.*|est.*|hat|\d+", word):
            break
    return None
