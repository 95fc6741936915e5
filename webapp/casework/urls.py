from django.urls import path

from webapp.casework import views

urlpatterns = [
    path("search/", views.search_page, name="search"),
    path("search/<uuid:search_id>/", views.results_page, name="search-results"),
    path("cases/<uuid:case_id>/cameras/", views.cameras_page, name="cameras"),
    path("cases/<uuid:case_id>/subjects/", views.subjects_page, name="subjects"),
]
