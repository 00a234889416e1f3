"""The grade sheet: one row an entrant or absent student. It follows the quiz board until the reveal stores it."""

from collections import defaultdict
from collections.abc import Iterator

from competition.models import Competition, FrozenTeam, Grade, RosterRow, User
from competition.services.guards import audit, consequences
from competition.services.guards.errors import AlreadyDone, WrongState
from competition.services.guards.locking import locked
from competition.services.submissions import boards, milestones
from scoring.data.spreadsheet import Cell, Sheet

ERASED = "(erased)"
ABSENT, REMOVED = "absent", "removed"
_COLUMNS = (
    *("username", "name", "student_id", "email", "team", "standing", "submissions"),
    *("quiz_rank", "quiz_score", "final_rank", "test_score", "baselines_beaten"),
)
_OF_A_MILESTONE = ("test_score", "rank", "baselines_beaten")
_DETAILS = {"full_name": "name", "student_id": "student id", "email": "e-mail address"}


def _blank_grade(competition: Competition, user: User | None, row: RosterRow | None) -> Grade:
    """Begin someone's row, with the roster's details if they are on it."""
    details = {name: getattr(row or user, name) for name in _DETAILS}
    username = user.username if user else ""
    return Grade(
        competition=competition, user=user, roster_row=row, username=username, submissions=0, **details
    )


def _entrants(competition: Competition, roster: list[RosterRow]) -> Iterator[Grade]:
    def rows_of(board: str) -> dict[int, boards.Row]:
        page = boards.page(competition, board=board, limit=competition.teams.count())
        return {row.team_id: row for row in page.rows}

    quiz = rows_of(boards.QUIZ)
    test = rows_of(boards.TEST) if competition.revealed_at else {}
    on_roster = {row.user_id: row for row in roster}
    for member in competition.memberships.select_related("user", "team").order_by("user__username"):
        grade, team = _blank_grade(competition, member.user, on_roster.get(member.user_id)), member.team
        grade.team, grade.standing, grade.submissions = team.name, team.standing, team.entries
        if team.is_ranked and not team.entries:
            grade.standing = "no entry"
        if row := quiz.get(team.pk):
            grade.quiz_rank, grade.quiz_score = row.rank, row.score
        if row := test.get(team.pk):
            grade.final_rank, grade.test_score = row.rank, row.score
        yield grade


def _absentees(competition: Competition, rows: list[RosterRow]) -> Iterator[Grade]:
    removed = set(competition.join_requests.filter(removed=True).values_list("user", flat=True))
    for row in rows:
        grade = _blank_grade(competition, row.user, row)
        grade.team, grade.standing = row.team, REMOVED if row.user_id in removed else ABSENT
        yield grade


def _current_grades(competition: Competition) -> list[Grade]:
    roster = list(competition.roster.select_related("user").order_by("pk"))
    grades = list(_entrants(competition, roster))
    joined = {grade.user_id for grade in grades}
    return grades + list(_absentees(competition, [row for row in roster if row.user_id not in joined]))


def store(competition: Competition) -> None:
    """Fix the sheet. Call this in the transaction that publishes the final board, after the milestones' boards."""
    results: dict[int | None, dict[str, object]] = defaultdict(dict)
    frozen = FrozenTeam.objects.of(competition).filter(members__isnull=False)
    for user_id, name, *result in frozen.order_by("pk").values_list(
        "members", "milestone__name", "test_score", "rank"
    ):
        results[user_id][name] = result
    grades = _current_grades(competition)
    for grade in grades:
        grade.milestones = results[grade.user_id]
    Grade.objects.bulk_create(grades, batch_size=500)


def sheet(competition: Competition) -> Sheet:
    """Return the sheet. Whatever is about the test set is empty until the reveal, and for whoever has no score."""

    def beaten(score: float | None, baselines: dict[str, float]) -> int | None:
        return None if score is None else len(boards.beaten(competition, score, baselines))

    at_the_close = boards.baseline_scores(competition, boards.TEST)
    at_milestones = {
        milestone.name: milestones.baseline_scores(milestone, boards.TEST)
        for milestone in competition.milestones.order_by("at", "pk")
    }
    rows = []
    for grade in (
        competition.grades.order_by("pk") if competition.revealed_at else _current_grades(competition)
    ):
        row: list[Cell] = [grade.username, grade.full_name, grade.student_id, grade.email, grade.team]
        row += [grade.standing, grade.submissions, grade.quiz_rank, grade.quiz_score]
        row += [grade.final_rank, grade.test_score, beaten(grade.test_score, at_the_close)]
        for name, baselines in at_milestones.items():
            score, rank = grade.milestones.get(name, (None, None))
            row += [score, rank, beaten(score, baselines)]
        rows.append(row)
    return Sheet([*_COLUMNS, *(f"{name}_{what}" for name in at_milestones for what in _OF_A_MILESTONE)], rows)


def results_csv(competition: Competition) -> str:
    return sheet(competition).csv()


def update_details(competition: Competition, actor: audit.Actor) -> None:
    """Bring the stored sheet's names, ids and addresses up to date, and add the roster's new students as absent."""
    with locked(competition.pk) as competition:
        if not competition.revealed_at:
            raise WrongState("Until the reveal, the sheet shows everyone's present details.")
        roster = list(competition.roster.select_related("user").order_by("pk"))
        by_user, changes = {row.user_id: row for row in roster if row.user_id}, list[str]()
        unlisted = dict.fromkeys(roster)
        for grade in competition.grades.select_related("user", "roster_row").order_by("pk"):
            row = grade.roster_row or (by_user.get(grade.user_id) if grade.user_id else None)
            if row:
                unlisted.pop(row, None)
            if grade.email != ERASED and (source := row or grade.user):
                changes += _copy_details(grade, source)
        if added := Grade.objects.bulk_create(_absentees(competition, list(unlisted))):
            consequences.warn(f"Students who are new on the roster get a row, as absent: {len(added):,}.")
            changes.append("the list of absent students")
        if not changes:
            raise AlreadyDone("Nobody's details differ from those on the sheet.")
        detail = f"Changed {', '.join(changes)}."
        audit.record(competition, actor, "updated the grade sheet", detail, affects_entrants=False)


def _copy_details(grade: Grade, source: RosterRow | User) -> Iterator[str]:
    """Store what differs, and yield words for the log: without the values, which could never be erased from it."""
    who = grade.username or "an absent student"
    for name, label in _DETAILS.items():
        old, new = getattr(grade, name), getattr(source, name)
        if old != new:
            consequences.warn(f"The {label} of {who} changes from “{old}” to “{new}”.")
            Grade.objects.filter(pk=grade.pk).update(**{name: new})
            yield f"the {label} of {who}"


def erase_details(competition: Competition, user: User) -> bool:
    """Erase what a mark does not need from someone's stored row, and say whether they had one."""
    return competition.grades.filter(user=user).update(full_name=ERASED, email=ERASED) > 0
