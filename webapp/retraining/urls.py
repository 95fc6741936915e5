from django.urls import path

from webapp.retraining import views

urlpatterns = [
    path("training/", views.jobs, name="trainings"),
    path("training/new/", views.new_job, name="new-training"),
    path("training/<int:number>/", views.job, name="training"),
    path("policies/", views.policies, name="policies"),
    path("policies/<int:number>/", views.policy, name="policy"),
    path("policies/comparisons/<int:number>/", views.comparison, name="comparison"),
]
