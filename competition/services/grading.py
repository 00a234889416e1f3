"""The results as a table for grading: one row a member."""

import csv
import io

from competition.models import Competition, Team
from competition.services import boards
from scoring.formats.spreadsheet import text_cell

_COLUMNS = (
    "username,name,student_id,email,team,standing,submissions,quiz_rank,quiz_score,final_rank,test_score"
)


def results_csv(competition: Competition) -> str:
    """The last two columns are empty until the reveal. The mark at the start tells Excel that it is UTF-8."""

    def rows_of(board: str) -> dict[int, boards.Row]:
        page = boards.page(competition, board=board, limit=competition.teams.count())
        return {row.team_id: row for row in page.rows}

    def place(row: boards.Row | None) -> list[str]:
        return [str(row.rank or ""), f"{row.score:.4f}"] if row else ["", ""]

    quiz = rows_of(boards.QUIZ)
    test = rows_of(boards.TEST) if competition.revealed_at else {}
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(_COLUMNS.split(","))
    for member in competition.memberships.select_related("user", "team").order_by("user__username"):
        user, team = member.user, member.team
        standing = "no entry" if team.standing == Team.Standing.RANKED and not team.entries else team.standing
        texts = (user.username, user.full_name, user.student_id, user.email, team.name, standing)
        writer.writerow(
            [*map(text_cell, texts), team.entries, *place(quiz.get(team.pk)), *place(test.get(team.pk))]
        )
    return "\ufeff" + out.getvalue()
