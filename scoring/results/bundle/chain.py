"""Checking a bundle's signed statements: that they form one chain, and that its receipts are just those."""

from collections.abc import Iterable, Mapping, Sequence

from scoring.data.errors import InputError
from scoring.results.bundle import records
from scoring.results.bundle.archive import CHAIN, JsonObject
from scoring.results.bundle.records import Link, Statement, moment
from scoring.results.commitment import hash_of
from scoring.results.signing import is_signed

_SHAPES: dict[str, type[Statement]] = {
    **dict.fromkeys(("receipt", "baseline", "late"), records.Upload),
    **dict.fromkeys(("reopening", "reveal"), Statement),
    "removal": records.OfTeam,
    "merge": records.Merge,
    "extension": records.Extension,
    "close": records.Passed,
    "milestone": records.MilestonePassed,
    "restore": records.Restore,
}


def read_statement(link: Link, where: str) -> Statement:
    kind = records.validate(Statement, where, link.statement).kind
    if kind not in _SHAPES:
        raise InputError(f"{where}: there is no kind of statement {kind[:40]!r}")
    return records.validate(_SHAPES[kind], where, link.statement)


def name_of(statement: Statement) -> str:
    """Name a statement for a message."""
    what = f"the {statement.kind}"
    if isinstance(statement, records.Upload):
        what = f"the receipt of submission {statement.submission}"
    return f"{what} (statement {statement.number}, signed at {statement.at[:40]})"


class Chain:
    """Statements that are signed under a commitment, each of which names the one before it."""

    def __init__(self, links: list[Link], commitment: str, public_key: str) -> None:
        self.links, self.commitment, self.public_key = links, commitment, public_key
        self.statements: list[Statement] = []
        previous = commitment
        for number, link in enumerate(links, 1):
            statement = read_statement(link, where := f"{CHAIN}, entry {number}")
            if not self.has_signed(link):
                raise InputError(f"{where}: {name_of(statement)} is not signed under the commitment")
            if (statement.number, statement.previous) != (number, previous):
                raise InputError(
                    f"the chain is broken at {where}: {name_of(statement)} does not follow the one before it. "
                    "A statement was removed, added or moved"
                )
            self.statements.append(statement)
            previous = hash_of({"signature": link.signature, "statement": link.statement})

    def has_signed(self, link: Link) -> bool:
        is_ours = link.statement.get("commitment") == self.commitment
        return is_ours and is_signed(self.public_key, link.statement, link.signature)

    def check_receipts(self, receipts: list[records.Receipt], teams: Iterable[records.Team]) -> None:
        """Refuse receipts that are not the signed ones, in their order and with the teams that the merges give."""
        uploads, references = (
            self._uploads_in_time(),
            {team.id for team in teams if team.standing == "reference"},
        )
        owners = self._owners()
        if left_out := uploads.keys() - {receipt.submission for receipt in receipts}:
            raise InputError(f"receipts.json leaves out {name_of(uploads[min(left_out)])}")
        for receipt in receipts:
            if (signed := uploads.get(receipt.submission)) is None:
                raise InputError(f"submission {receipt.submission} has no signed receipt: it was added")
            for what, stated, due in (
                ("SHA-256", receipt.sha256, signed.sha256),
                ("size", receipt.size, signed.size),
                ("time", moment(receipt.received_at), moment(signed.at)),
                ("team", receipt.team, owners[receipt.submission]),
                ("standing as a baseline", receipt.team in references, signed.kind == "baseline"),
            ):
                if stated != due:
                    raise InputError(
                        f"the bundle contradicts {name_of(signed)}: its {what} is {stated}, not {due}"
                    )
        if [receipt.submission for receipt in receipts] != sorted(uploads) or list(uploads) != sorted(
            uploads
        ):
            raise InputError("the submissions are not in the order in which their receipts were signed")

    def check_milestones(self, milestones: Sequence[records.Milestone]) -> None:
        """Refuse milestones whose times are not those that were signed."""
        passed = {each.name: each for each in self.statements if isinstance(each, records.MilestonePassed)}
        extended = {
            (each.deadline, moment(each.until))
            for each in self.statements
            if isinstance(each, records.Extension)
        }
        for milestone in milestones:
            signed = passed.get(milestone.name)
            if signed is None or moment(signed.deadline) != moment(milestone.at):
                raise InputError(
                    f"no signed statement has the milestone {milestone.name!r} at {milestone.at[:40]}"
                )
            # The reveal ends an extension that is still running, so a team's time can be less than was signed.
            latest = max(
                [moment(milestone.at), *(until for name, until in extended if name == milestone.name)]
            )
            for team in milestone.teams:
                if moment(team.deadline) > latest:
                    raise InputError(
                        f"no signed statement gives team {team.name!r} more time for {milestone.name!r}"
                    )

    def _owners(self) -> dict[int, int]:
        """Return the team that each submission has after all merges."""
        held: dict[int, list[int]] = {}
        for statement in self.statements:
            if isinstance(statement, records.Upload):
                held.setdefault(statement.team, []).append(statement.submission)
            elif isinstance(statement, records.Merge):
                moved = held.pop(statement.team, [])
                held.setdefault(statement.into, []).extend(moved)
        return {submission: team for team, own in held.items() for submission in own}

    def _uploads_in_time(self) -> dict[int, records.Upload]:
        """Return the uploads that count. Refuse one, or a merge, that came when none could."""
        uploads: dict[int, records.Upload] = {}
        more_time: dict[int, str] = {}
        end: Statement | None = None  # the close or the reveal that is in force
        for statement in self.statements:
            is_over = end is not None and end.kind == "reveal"
            if statement.kind in ("late", "restore"):
                continue
            allowed = not is_over and (end is None or statement.kind not in ("receipt", "merge"))
            if isinstance(statement, records.Upload):
                if not is_over and statement.team in more_time:
                    allowed |= moment(statement.at) < moment(more_time[statement.team])
                if uploads.setdefault(statement.submission, statement) is not statement:
                    raise InputError(f"{name_of(statement)} repeats the number of another")
            if end is not None and not allowed:
                raise InputError(f"{name_of(statement)} was added after {name_of(end)}")
            if isinstance(statement, records.Extension) and statement.deadline == "close":
                more_time[statement.team] = statement.until
            elif isinstance(statement, records.OfTeam) and statement.kind == "removal":
                gone = [
                    key
                    for key, row in uploads.items()
                    if (row.kind, row.team) == ("baseline", statement.team)
                ]
                uploads = {key: row for key, row in uploads.items() if key not in gone}
            elif statement.kind in ("close", "reveal", "reopening"):
                end = None if statement.kind == "reopening" else statement
        if end is None or end.kind != "reveal":
            raise InputError(f"{CHAIN} stops before the reveal, so its end was cut off")
        return uploads

    def summary(self, teams: Mapping[int, records.Team]) -> JsonObject:
        """Count the statements, and list the organisers' acts that bear on which entries count."""
        acts = (
            link.statement | _team_of(said, teams)
            for link, said in zip(self.links, self.statements, strict=True)
            if said.kind in ("reopening", "extension", "restore")
        )
        return {"statements": len(self.links), "acts": list(acts)}


def _team_of(statement: Statement, teams: Mapping[int, records.Team]) -> JsonObject:
    if isinstance(statement, records.Extension) and statement.team in teams:
        return {"team_name": teams[statement.team].name}
    return {}
