"""Copying a competition for its next run, and archiving one that is over."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from competition.services.setup import archiving, copying
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from competition.web.responses.form_handling import confirming, errors_shown_on, posted


class _CopyForm(forms.Form):
    slug = forms.CharField(
        label="Short name of the copy", max_length=60, help_text="For addresses and commands."
    )


@for_organisers("GET", "POST")
def copy(request: OrganiserRequest) -> HttpResponse:
    competition, form = request.competition, _CopyForm(posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            draft = copying.copy(competition, request.user, form.cleaned_data["slug"])
            messages.success(request, "This is the copy. Give it its data, and then its title and dates.")
            return redirect("organiser:dashboard", draft.slug)
    return render_tab(
        request, "next_year", form=form, has_erased_people=archiving.has_erased_people(competition)
    )


@for_organisers("POST")
def archive(request: OrganiserRequest) -> HttpResponse:
    with confirming(request):
        archiving.archive(request.competition, request.user, erase_people="erase_people" in request.POST)
    return go_to_tab(request, "next_year", "The competition is archived.")
