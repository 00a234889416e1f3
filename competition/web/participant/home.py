"""The list of competitions."""

from django.db.models import Count, Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from competition.models import Membership
from competition.services.guards import access
from competition.web.responses.pages import paginate


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    joined = Exists(Membership.objects.filter(competition=OuterRef("pk"), user__pk=request.user.pk or 0))
    listed = access.competitions(request.user).annotate(joined=joined).order_by("-joined", "-id")
    pager = paginate(request, listed.defer("description", "rules"))
    memberships = Membership.objects.filter(competition__in=[each.pk for each in pager])
    people = dict(memberships.values_list("competition").annotate(Count("pk")))
    cards = [(each, each.posed_task, people.get(each.pk, 0)) for each in pager]
    return render(request, "home.html", {"pager": pager, "cards": cards})
