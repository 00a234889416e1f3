"""The grade sheet: one row an entrant. It follows the quiz board until the reveal, which stores it."""

import csv
import io

from competition.models import Competition, Grade, User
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


def _current_grades(competition: Competition) -> list[Grade]:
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
        if team.is_ranked and not team.entries:
            grade.standing = "no entry"
        if row := quiz.get(team.pk):
            grade.quiz_rank, grade.quiz_score = row.rank, row.score
        if row := test.get(team.pk):
            grade.final_rank, grade.test_score = row.rank, row.score
        grades.append(grade)
    return grades


def store(competition: Competition) -> None:
    """Fix the sheet. Call this in the transaction that publishes the final board."""
    Grade.objects.bulk_create(_current_grades(competition), batch_size=500)


def results_csv(competition: Competition) -> str:
    """Write the sheet, after a mark that tells Excel it is UTF-8. Two columns are empty until the reveal."""

    def place(rank: int | None, score: float | None) -> list[str]:
        digits = "" if score is None else f"{score:.4f}"
        return [str(rank or ""), digits]

    grades = competition.grades.order_by("pk") if competition.revealed_at else _current_grades(competition)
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
        for grade in competition.grades.exclude(user=None).select_related("user").order_by("pk"):
            for name, label in _DETAILS.items():
                old, new = getattr(grade, name), getattr(grade.user, name)
                if old != new:
                    consequences.warn(f"The {label} of {grade.username} changes from “{old}” to “{new}”.")
                    # Without the values, which could never be erased from the log.
                    changes.append(f"the {label} of {grade.username}")
                    Grade.objects.filter(pk=grade.pk).update(**{name: new})
        if not changes:
            raise AlreadyDone("Nobody's details differ from those on the sheet.")
        detail = f"Changed {', '.join(changes)}."
        audit.record(competition, actor, "updated the grade sheet", detail, affects_entrants=False)


def erase_details(competition: Competition, user: User) -> bool:
    """Erase what a mark does not need from someone's stored row, and say whether they had one."""
    return competition.grades.filter(user=user).update(full_name=ERASED, email=ERASED) > 0
