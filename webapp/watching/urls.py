from django.urls import path

from webapp.watching import views

urlpatterns = [
    path("live/", views.live, name="live"),
    path("live/new/", views.add, name="add-source"),
    path("live/<uuid:source_id>/", views.source, name="source"),
    path("live/<uuid:source_id>/picture", views.picture, name="source-picture"),
    path("live/<uuid:source_id>/edit/", views.edit, name="edit-source"),
    path("live/<uuid:source_id>/pause/", views.switch, {"on": False}, name="pause-source"),
    path("live/<uuid:source_id>/resume/", views.switch, {"on": True}, name="resume-source"),
    path("live/<uuid:source_id>/delete/", views.delete, name="delete-source"),
]
