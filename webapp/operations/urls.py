from django.urls import path

from webapp.operations import metrics, views

urlpatterns = [
    path("operations/", views.operations, name="operations"),
    path("metrics", metrics.metrics, name="metrics"),
]
