"""Making, editing and deleting announcements."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from competition.services.guards.access import Visit
from competition.services.guards.consequences import key_of
from competition.services.setup import announcements
from competition.web.organiser.pages import find, for_organisers, go_to, posted, show, signed_in
from competition.web.organiser.rule_forms import MarkdownField
from competition.web.responses.refusals import confirming, shown_on


class _AnnouncementForm(forms.Form):
    body = MarkdownField(label="Announcement", max_length=5000, help_text="Shown on the overview. Markdown.")


@for_organisers("GET", "POST")
def announce(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition, form = visit.competition, _AnnouncementForm(posted(request))
    if form.is_valid():
        with shown_on(form):
            announcements.announce(competition, signed_in(request), form.cleaned_data["body"])
            messages.success(request, "The announcement is on the overview.")
            return go_to("announcements", competition)
    pager = Paginator(competition.announcements.order_by("-pk"), 20).get_page(request.GET.get("page"))
    return show(request, visit, "announcements", form=form, pager=pager)


@for_organisers("GET", "POST")
def edit(request: HttpRequest, visit: Visit, announcement_id: int) -> HttpResponse:
    announcement = find(visit.competition.announcements.all(), announcement_id, "announcement")
    form = _AnnouncementForm(posted(request), initial={"body": announcement.body})
    if form.is_valid():
        with shown_on(form):
            announcements.edit(
                announcement, signed_in(request), form.cleaned_data["body"], shown=request.POST.get("shown")
            )
            messages.success(request, "The announcement is saved.")
            return go_to("announcements", visit.competition)
    return show(request, visit, "edit_announcement", form=form, shown=key_of([announcement.body]))


@for_organisers("POST")
def delete(request: HttpRequest, visit: Visit, announcement_id: int) -> HttpResponse:
    announcement = find(visit.competition.announcements.all(), announcement_id, "announcement")
    with confirming(request):
        announcements.delete(announcement, signed_in(request))
    messages.success(request, "The announcement is deleted.")
    return go_to("announcements", visit.competition)
