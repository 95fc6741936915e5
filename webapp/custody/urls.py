from django.urls import path

from webapp.custody import views

urlpatterns = [
    path("cases/<uuid:case_id>/custody/", views.case_custody, name="custody"),
    path("privacy/", views.privacy, name="privacy"),
]
