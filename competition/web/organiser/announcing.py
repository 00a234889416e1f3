"""Making, editing and deleting announcements."""

from django import forms
from django.http import HttpResponse

from competition.models import Announcement
from competition.services.guards.access import find_row
from competition.services.guards.consequences import key_of
from competition.services.setup import announcements
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from competition.web.responses.form_handling import confirming, errors_shown_on, posted
from competition.web.responses.markdown_preview import MarkdownField
from competition.web.responses.pages import paginate


class _AnnouncementForm(forms.ModelForm):
    class Meta:
        model = Announcement
        fields = ["body"]
        field_classes = {"body": MarkdownField}
        labels = {"body": "Announcement"}
        help_texts = {"body": "Shown on the overview. Markdown."}


@for_organisers("GET", "POST")
def announce(request: OrganiserRequest) -> HttpResponse:
    form = _AnnouncementForm(posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            announcements.announce(request.competition, request.user, form.cleaned_data["body"])
            return go_to_tab(request, "announcements", "The announcement is on the overview.")
    pager = paginate(request, request.competition.announcements.order_by("-pk"), 20)
    return render_tab(request, "announcements", form=form, pager=pager)


@for_organisers("GET", "POST")
def edit_announcement(request: OrganiserRequest, announcement_id: int) -> HttpResponse:
    announcement = find_row(request.competition.announcements, announcement_id, "announcement")
    form = _AnnouncementForm(posted(request), initial={"body": announcement.body})
    if form.is_valid():
        with errors_shown_on(form):
            body, shown = form.cleaned_data["body"], request.POST.get("shown")
            announcements.edit(announcement, request.user, body, shown=shown)
            return go_to_tab(request, "announcements", "The announcement is saved.")
    return render_tab(request, "edit_announcement", form=form, shown=key_of([announcement.body]))


@for_organisers("POST")
def delete_announcement(request: OrganiserRequest, announcement_id: int) -> HttpResponse:
    announcement = find_row(request.competition.announcements, announcement_id, "announcement")
    with confirming(request):
        announcements.delete(announcement, request.user)
    return go_to_tab(request, "announcements", "The announcement is deleted.")
