"""The grade sheet: one row an entrant. It follows the quiz board until the reveal, which stores it."""

import csv
import io

from competition.models import Competition, Grade, Team, User
from competition.services.guards import audit, consequences
from competition.services.guards.errors import AlreadyDone, WrongState
from competition.services.guards.locking import locked
from competition.services.submissions import boards
from scoring.data.spreadsheet import text_cell

ERASED = "(erased)"
_COLUMNS = (
    "username,name,student_id,email,team,standing,submissions,quiz_rank,quiz_score,final_rank,test_score"
)
_DETAILS = {"full_name": "name", "student_id": "student id", "email": "e-mail address"}


def _as_things_stand(competition: Competition) -> list[Grade]:
    def rows_of(board: str) -> dict[int, boards.Row]:
        page = boards.page(competition, board=board, limit=competition.teams.count())
        return {row.team_id: row for row in page.rows}

    quiz = rows_of(boards.QUIZ)
    test = rows_of(boards.TEST) if competition.revealed_at else {}
    grades = []
    for member in competition.memberships.select_related("user", "team").order_by("user__username"):
        user, team = member.user, member.team
        grade = Grade(competition=competition, user=user, username=user.username, team=team.name)
        grade.full_name, grade.student_id, grade.email = user.full_name, user.student_id, user.email
        grade.standing, grade.submissions = team.standing, team.entries
        if team.standing == Team.Standing.RANKED and not team.entries:
            grade.standing = "no entry"
        if row := quiz.get(team.pk):
            grade.quiz_rank, grade.quiz_score = row.rank, row.score
        if row := test.get(team.pk):
            grade.final_rank, grade.test_score = row.rank, row.score
        grades.append(grade)
    return grades


def store(competition: Competition) -> None:
    """Fix the sheet. Call this in the transaction that publishes the final board."""
    Grade.objects.bulk_create(_as_things_stand(competition), batch_size=500)


def results_csv(competition: Competition) -> str:
    """Write the sheet, after a mark that tells Excel it is UTF-8. Two columns are empty until the reveal."""

    def place(rank: int | None, score: float | None) -> list[str]:
        return [str(rank or ""), "" if score is None else f"{score:.4f}"]

    grades = competition.grades.order_by("pk") if competition.revealed_at else _as_things_stand(competition)
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(_COLUMNS.split(","))
    for row in grades:
        texts = (row.username, row.full_name, row.student_id, row.email, row.team, row.standing)
        places = (*place(row.quiz_rank, row.quiz_score), *place(row.final_rank, row.test_score))
        writer.writerow([*map(text_cell, texts), row.submissions, *places])
    return "\ufeff" + out.getvalue()


def update_details(competition: Competition, actor: audit.Actor) -> None:
    """Copy entrants' present names, student ids and addresses into the stored sheet, as after a typing error."""
    with locked(competition.pk) as competition:
        if not competition.revealed_at:
            raise WrongState("Until the reveal, the sheet shows everyone's present details.")
        changes = []
        for grade in competition.grades.select_related("user").order_by("pk"):
            differing = [
                name for name in _DETAILS if grade.user and getattr(grade, name) != getattr(grade.user, name)
            ]
            for name in differing:
                old, new = getattr(grade, name), getattr(grade.user, name)
                consequences.warn(
                    f"The {_DETAILS[name]} of {grade.username} changes from “{old}” to “{new}”."
                )
                # Without the values, which could never be erased from the log.
                changes.append(f"the {_DETAILS[name]} of {grade.username}")
                setattr(grade, name, new)
            grade.save(update_fields=differing)
        if not changes:
            raise AlreadyDone("Nobody's details differ from those on the sheet.")
        detail = f"Changed {', '.join(changes)}."
        audit.record(competition, actor, "updated the grade sheet", detail, affects_entrants=False)


def erase_details(competition: Competition, user: User) -> bool:
    """Erase what a mark does not need from someone's stored row, and say whether they had one."""
    return competition.grades.filter(user=user).update(full_name=ERASED, email=ERASED) > 0
