"""The organiser's routes."""

from django.urls import include, path

from competition.web.organiser import (
    admission_pages,
    announcing,
    dashboard,
    ending,
    entrant_pages,
    files_page,
    import_steps,
    ratings_step,
    report_step,
    settings_page,
    split_step,
)

app_name = "organiser"

_manage = [
    path("", dashboard.dashboard, name="dashboard"),
    path("ratings/", ratings_step.check_ratings, name="ratings"),
    path("files/<str:name>/", ratings_step.replace_file, name="replace_file"),
    path("files/<str:name>/remove/", ratings_step.remove_file, name="remove_file"),
    path("kind/", ratings_step.switch_kind, name="switch_kind"),
    path("split/", split_step.choose_split, name="split"),
    path("answers/", import_steps.gather_files, name="answers"),
    path("columns/", import_steps.choose_columns, name="columns"),
    path("public/", files_page.add_file, name="further_files"),
    path("public/<int:file_id>/remove/", files_page.remove_file, name="remove_further_file"),
    path("report/", report_step.split_report, name="report"),
    path("settings/", settings_page.edit_settings, name="settings"),
    path("prizes/", settings_page.progress_prizes, name="prizes"),
    path("prizes/<int:prize_id>/remove/", settings_page.remove_prize, name="remove_prize"),
    path("prizes/<int:prize_id>/decide/", settings_page.decide_prize, name="decide_prize"),
    path("last-call/withdraw/", ending.withdraw_last_call, name="withdraw_last_call"),
    path("invite/", admission_pages.show_link, name="invite"),
    path("invite/renew/", admission_pages.renew_link, name="renew_link"),
    path("people/", admission_pages.list_people, name="people"),
    path("requests/<int:request_id>/", admission_pages.answer_request, name="answer_request"),
    path("organisers/<int:user_id>/remove/", admission_pages.remove_organiser, name="remove_organiser"),
    path("participants/<int:user_id>/remove/", admission_pages.remove_participant, name="remove_participant"),
    path("submissions/", entrant_pages.list_submissions, name="submissions"),
    path("submissions/failed/again/", entrant_pages.score_failed_again, name="score_failed_again"),
    path("submissions/<int:submission_id>/again/", entrant_pages.score_again, name="score_again"),
    path("teams/", entrant_pages.list_teams, name="teams"),
    path("teams/<int:team_id>/disqualify/", entrant_pages.disqualify, name="disqualify"),
    path("teams/<int:team_id>/reinstate/", entrant_pages.reinstate, name="reinstate"),
    path("teams/<int:team_id>/rank/", entrant_pages.rank_again, name="rank_again"),
    path("results.csv", entrant_pages.grade_sheet, name="results"),
    path("results/details/", entrant_pages.update_grade_details, name="update_grade_details"),
    path("announcements/", announcing.announce, name="announcements"),
    path("announcements/<int:announcement_id>/", announcing.edit_announcement, name="edit_announcement"),
    path(
        "announcements/<int:announcement_id>/delete/",
        announcing.delete_announcement,
        name="delete_announcement",
    ),
    path("log/", dashboard.audit_log, name="log"),
    path("extend/", ending.move_deadline, name="extend"),
    path("close/", ending.close_now, name="close"),
    path("reveal/", ending.start_reveal, name="reveal"),
    path("bundle/", ending.publish_bundle, name="bundle"),
    path("delete/", ending.delete_competition, name="delete"),
]

urlpatterns = [
    path("new/", ratings_step.create_draft, name="new"),
    path("new/import/", ratings_step.create_draft, {"is_import": True}, name="new_import"),
    path("c/<slug:slug>/manage/", include(_manage)),
]
