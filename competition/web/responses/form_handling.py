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
    """Put a service's refusal on the validated form that caused it, so that nothing typed is lost."""
    try:
        yield
    except (Forbidden, NotFound, Overtaken):
        raise
    except Refusal as refusal:
        _point_at(form, [refusal.field], str(refusal))
    except InputError as error:
        _point_at(form, error.settings, for_page(error.message))


def _point_at(form: BaseForm, names: Iterable[str | None], message: str) -> None:
    """Show a message at the first of these fields that the page shows, or else at the top of the form."""
    visible = {field.name for field in form.visible_fields()}
    form.add_error(next((name for name in names if name in visible), None), message)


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
