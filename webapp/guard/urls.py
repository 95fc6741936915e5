from django.urls import path

from webapp.guard import views

urlpatterns = [path("quotas/", views.quotas, name="quotas")]
