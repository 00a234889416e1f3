"""The command that checks a revealed competition's bundle: verify."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from competition.cli.spelling import print_json, print_table, remark
from holdout_client.output import cell
from holdout_client.progress_bars import progress_bar
from scoring.data.phrases import counted

_COLUMNS = ("rank", "team", "submission", "score")
_MOST_NAMED = 20


def verify(options: Namespace) -> None:
    from holdout_client.evidence import kept_for
    from scoring.results.bundle.verify import verify_bundle

    with progress_bar() as progress:
        result = verify_bundle(
            options.bundle,
            commitment=options.commitment,
            receipts=options.receipt,
            kept=kept_for,
            progress=progress,
        )
    if options.json:
        print_json(result)
    else:
        for milestone in result.get("milestones", ()):
            print(f"Milestone {cell(milestone['name'])}")
            _print_board(milestone["board"])
        _print_board(result["board"])
        print(
            f"Verified: the files and rules match the commitment {result['commitment']}, and every final "
            f"{cell(result['rules']['metric'])} score ({result['finals']:,}) and rank was recomputed."
        )
        if "statements" in result:
            print("\n".join(_chain_lines(result)))
    remark("warning", list(_warnings(result)))


def _print_board(rows: list[dict[str, Any]]) -> None:
    print_table(([row[name] for name in _COLUMNS] for row in rows), header=_COLUMNS)
    print()


def _chain_lines(result: dict[str, Any]) -> Iterator[str]:
    yield f"Its {result['statements']:,} signed statements form one chain, which has just these entries."
    for act in result["acts"]:
        act = act | {"team": act.get("team_name", act.get("team"))}
        facts = [
            f"{name} {cell(act[name])}" for name in ("team", "deadline", "until", "backup") if act.get(name)
        ]
        yield f"Signed {act['kind']} at {cell(act['at'])}" + f": {', '.join(facts)}" * bool(facts)
    if result["own_receipts"]:
        yield f"Found in it, unchanged: {counted(result['own_receipts'], 'receipt')} of yours."
    if names := ", ".join(map(cell, result["own_teams"][:_MOST_NAMED])):
        yield f"It credits them to the team {names}. Names are not signed, so see that this is right."
    if not result["own_close"]:
        yield "You gave no statement of the close, so what follows your last receipt could have been signed afresh."
    elif not result["receipts_after_own"]:
        yield "By the statements that you kept, no entry has been left out, changed or added since."


def _warnings(result: dict[str, Any]) -> Iterator[str]:
    if after := result.get("own_close") and result["receipts_after_own"]:
        numbers = ", ".join(map(str, after[:_MOST_NAMED])) + ", …" * (len(after) > _MOST_NAMED)
        yield f"submission(s) {numbers} came after the close that you kept, under a signed reopening or extension"
    # A statement that someone has kept names the commitment too.
    if not (result["commitment_given"] or result.get("own_receipts") or result.get("own_close")):
        advice = "Give --commitment as it was published at the opening, to show that nothing changed since"
        yield f"this shows only that the bundle agrees with itself. {advice}"
