"""The routes of visitors and participants."""

from django.urls import include, path

from competition.http import client_wheel
from competition.web.participant import (
    course_pages,
    data_page,
    final_results,
    home,
    leaderboard,
    overview,
    receipt_files,
    submitting,
    team_page,
)
from competition.web.responses import markdown_preview

_competition = [
    path("", overview.overview, name="overview"),
    path("join/", overview.join, name="join"),
    path("data/", data_page.describe_data, name="data"),
    path("data/<str:name>", data_page.download, name="download"),
    path("added/<str:name>", data_page.download_added, name="download_added"),
    path("starter.py", data_page.starter, name="starter"),
    path("starter.ipynb", data_page.notebook, name="starter_notebook"),
    path("leaderboard/", leaderboard.leaderboard, name="leaderboard"),
    path("leaderboard/<int:team_id>/", final_results.team_report, name="report"),
    path("milestones/<int:milestone_id>/", course_pages.milestone_board, name="milestone"),
    path("hand-ins/", course_pages.hand_in, name="hand_ins"),
    path("hand-ins/<int:hand_in_id>/", course_pages.download_hand_in, name="hand_in"),
    path("hand-ins/<int:hand_in_id>/remove/", course_pages.remove_hand_in, name="remove_hand_in"),
    path("verify/", final_results.verify, name="verify"),
    path("bundle.zip", final_results.bundle, name="bundle"),
    path("receipts.json", receipt_files.all_receipts, name="receipts_file"),
    path("submissions/<int:submission_id>/receipt.json", receipt_files.one_receipt, name="receipt_file"),
    path("submit/", submitting.submit, name="submit"),
    path("submissions/", submitting.history, name="submissions"),
    path("submissions/<int:submission_id>/", submitting.receipt, name="submission"),
    path("submissions/<int:submission_id>/final/", submitting.choose_final, name="final"),
    path("team/", team_page.team, name="team"),
    path("team/notices/dismiss/", team_page.dismiss_notices, name="dismiss_notices"),
    path("team/invitations/<int:invitation_id>/", team_page.answer_invitation, name="team_invitation"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("client/<str:name>", client_wheel.send_wheel, name="client_wheel"),
    path("markdown/", markdown_preview.preview, name="markdown_preview"),
    path("join/<slug:code>/", overview.invitation, name="invitation"),
    path("c/<slug:slug>/", include(_competition)),
]
