from django.urls import include, path

from webapp.api import api
from webapp.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("api/", api.urls),
    path("rules/", include("webapp.rules.urls")),
    path("", include("webapp.accounts.urls")),
    path("", include("webapp.incidents.urls")),
]
