"""Every route of the site."""

from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("competition.api.urls")),
    path("", include("competition.monitoring.urls")),
    path("", include("competition.web.accounts.urls")),
    path("", include("competition.web.organiser.urls")),
    path("", include("competition.web.participant.urls")),
]
