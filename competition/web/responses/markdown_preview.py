"""Writing Markdown, with a preview that is rendered exactly as the page will be."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from competition.services.guards.errors import TooLarge
from competition.web.responses.pages import signed_in

_LONGEST = 100_000


class MarkdownField(forms.CharField):
    has_preview = True  # parts/field.html adds the button

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return super().widget_attrs(widget) | {"rows": 6}

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


@require_POST
def preview(request: HttpRequest) -> HttpResponse:
    signed_in(request)
    text = request.POST.get(request.POST.get("field", ""), "")
    if len(text) > _LONGEST:
        raise TooLarge("The text is too long to preview.")
    return render(request, "parts/preview.html", {"text": text})
