from django.urls import include, path

from webapp.api import api
from webapp.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("api/", api.urls),
    path("rules/", include("webapp.rules.urls")),
    path("", include("webapp.accounts.urls")),
    path("", include("webapp.incidents.urls")),
    path("", include("webapp.annotations.urls")),
    path("", include("webapp.datasets.urls")),
    path("", include("webapp.retraining.urls")),
    path("", include("webapp.casework.urls")),
    path("", include("webapp.watching.urls")),
    path("", include("webapp.evidence.urls")),
    path("", include("webapp.custody.urls")),
    path("", include("webapp.operations.urls")),
    path("", include("webapp.guard.urls")),
]
