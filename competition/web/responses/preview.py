"""Writing Markdown, with a preview that is rendered exactly as the page will be."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from competition.services.guards.errors import Forbidden, TooLarge

_LONGEST = 100_000


class MarkdownArea(forms.Textarea):
    """parts/field.html gives a field with this widget a Preview button."""

    has_preview = True


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        raise Forbidden("Log in first.")
    text = request.POST.get(request.POST.get("field", ""), "")
    if len(text) > _LONGEST:
        raise TooLarge("The text is too long to preview.")
    return render(request, "parts/preview.html", {"text": text})
