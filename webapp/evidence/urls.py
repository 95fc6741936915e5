from django.urls import path

from webapp.evidence import views

urlpatterns = [
    path("cases/<uuid:case_id>/findings/", views.findings, name="findings"),
    path("cases/<uuid:case_id>/exports/", views.exports, name="exports"),
    path("cases/<uuid:case_id>/redaction/", views.redaction, name="redaction"),
]
