from django.urls import include, path

from webapp.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("", include("webapp.accounts.urls")),
]
