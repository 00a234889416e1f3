"""The organiser's routes."""

from django.urls import include, path

from competition.web.organiser import (
    announcements,
    dashboard,
    ending,
    entries,
    people,
    reading,
    report,
    settings,
    splitting,
)

app_name = "organiser"

_manage = [
    path("", dashboard.dashboard, name="dashboard"),
    path("ratings/", reading.ratings, name="ratings"),
    path("files/<str:name>/", reading.replace_file, name="replace_file"),
    path("files/<str:name>/remove/", reading.remove_file, name="remove_file"),
    path("split/", splitting.split, name="split"),
    path("report/", report.report, name="report"),
    path("settings/", settings.settings, name="settings"),
    path("prizes/", settings.progress_prizes, name="prizes"),
    path("prizes/<int:prize_id>/remove/", settings.remove_prize, name="remove_prize"),
    path("prizes/<int:prize_id>/decide/", settings.decide_prize, name="decide_prize"),
    path("last-call/withdraw/", ending.withdraw_last_call, name="withdraw_last_call"),
    path("invite/", people.invite, name="invite"),
    path("invite/renew/", people.renew_link, name="renew_link"),
    path("people/", people.people, name="people"),
    path("requests/<int:request_id>/", people.answer_request, name="answer_request"),
    path("organisers/<int:user_id>/remove/", people.remove_organiser, name="remove_organiser"),
    path("participants/<int:user_id>/remove/", people.remove_participant, name="remove_participant"),
    path("submissions/", entries.submissions, name="submissions"),
    path("submissions/failed/again/", entries.score_failed_again, name="score_failed_again"),
    path("submissions/<int:submission_id>/again/", entries.score_again, name="score_again"),
    path("teams/", entries.teams, name="teams"),
    path("teams/<int:team_id>/disqualify/", entries.disqualify, name="disqualify"),
    path("teams/<int:team_id>/reinstate/", entries.reinstate, name="reinstate"),
    path("teams/<int:team_id>/rank/", entries.rank_again, name="rank_again"),
    path("results.csv", entries.results, name="results"),
    path("results/details/", entries.update_grade_details, name="update_grade_details"),
    path("announcements/", announcements.announce, name="announcements"),
    path("announcements/<int:announcement_id>/", announcements.edit, name="edit_announcement"),
    path("announcements/<int:announcement_id>/delete/", announcements.delete, name="delete_announcement"),
    path("log/", dashboard.log, name="log"),
    path("extend/", ending.extend, name="extend"),
    path("close/", ending.close, name="close"),
    path("reveal/", ending.start_reveal, name="reveal"),
    path("bundle/", ending.publish_bundle, name="bundle"),
    path("delete/", ending.delete, name="delete"),
]

urlpatterns = [
    path("new/", reading.new, name="new"),
    path("c/<slug:slug>/manage/", include(_manage)),
]
