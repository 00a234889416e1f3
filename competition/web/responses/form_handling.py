"""Running a service for a form: its refusals go on the form, and its lasting consequences are confirmed."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from django.forms import BaseForm, ValidationError
from django.http import HttpRequest, QueryDict

from competition.services.guards import consequences
from competition.services.guards.errors import Forbidden, NotFound, Overtaken, Refusal
from competition.services.setup.setting_labels import for_page
from scoring.data.errors import InputError


def posted(request: HttpRequest) -> QueryDict | None:
    """Return what to bind a form to. An empty POST binds it too, so that its errors show."""
    return request.POST if request.method == "POST" else None


@contextmanager
def errors_shown_on(form: BaseForm) -> Iterator[None]:
    """Show a service's refusal at the field that it names, or else atop the form, so nothing typed is lost."""
    try:
        yield
    except (Forbidden, NotFound, Overtaken):
        raise
    except Refusal as refusal:
        form.add_error(_first_visible(form, [refusal.field]), str(refusal))
    except InputError as error:
        name = _first_visible(form, error.settings)
        form.add_error(name, for_page(error.message))
        if name:
            form.fields[name].widget.attrs["autofocus"] = True  # it may be far down the page


def _first_visible(form: BaseForm, names: Iterable[str | None]) -> str | None:
    visible = {field.name for field in form.visible_fields()}
    return next((name for name in names if name in visible), None)


@contextmanager
def refusals_as_invalid() -> Iterator[None]:
    """Let a service's check take part in a form's own validation."""
    try:
        yield
    except Refusal as refusal:
        raise ValidationError(str(refusal)) from None


def confirming(request: HttpRequest) -> AbstractContextManager[None]:
    """Run a service so that, if it has lasting consequences, the person sees them first and sends the form again."""
    return consequences.confirmed(request.POST.get("confirmed"))
