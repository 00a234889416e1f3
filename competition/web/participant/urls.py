"""The pages for visitors and participants."""

from django.urls import include, path

from competition.web.participant import data, home, leaderboard, overview, results, submissions, team
from competition.web.responses import preview

_competition = [
    path("", overview.overview, name="overview"),
    path("join/", overview.join, name="join"),
    path("data/", data.data, name="data"),
    path("data/<str:name>", data.download, name="download"),
    path("starter.py", data.starter, name="starter"),
    path("leaderboard/", leaderboard.leaderboard, name="leaderboard"),
    path("leaderboard/<int:team_id>/", results.report, name="report"),
    path("verify/", results.verify, name="verify"),
    path("bundle.zip", results.bundle, name="bundle"),
    path("submit/", submissions.submit, name="submit"),
    path("submissions/", submissions.history, name="submissions"),
    path("submissions/<int:submission_id>/", submissions.receipt, name="submission"),
    path("submissions/<int:submission_id>/final/", submissions.final, name="final"),
    path("team/", team.team, name="team"),
    path("team/notices/dismiss/", team.dismiss_notices, name="dismiss_notices"),
    path("team/invitations/<int:invitation_id>/", team.answer, name="team_invitation"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("markdown/", preview.preview, name="markdown_preview"),
    path("join/<slug:code>/", overview.invitation, name="invitation"),
    path("c/<slug:slug>/", include(_competition)),
]
