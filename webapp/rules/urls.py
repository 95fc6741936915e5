from django.urls import path

from webapp.rules import views

urlpatterns = [
    path("", views.rules, name="rules"),
    path("new/", views.edit, name="new-rule"),
    path("restore/", views.restore, name="restore-rules"),
    path("<slug:key>/", views.edit, name="edit-rule"),
    path("<slug:key>/on/", views.switch, {"enabled": True}, name="rule-on"),
    path("<slug:key>/off/", views.switch, {"enabled": False}, name="rule-off"),
    path("<slug:key>/delete/", views.delete, name="delete-rule"),
]
