from django.urls import path

from webapp.annotations.views import editor, pages

urlpatterns = [
    path("review/", pages.review, name="review"),
    path("review/new/", pages.new, name="review-new"),
    path("review/quality/", pages.quality, name="review-quality"),
    path("review/items/<uuid:item_id>/", editor.editor, name="review-item"),
    path("review/items/<uuid:item_id>/view", editor.refresh),
    path("review/items/<uuid:item_id>/tools/<str:tool>/", editor.tool_fields),
    path(
        "review/items/<uuid:item_id>/pictures/<int:observation_id>/<int:place>", editor.picture, name="review-picture"
    ),
    *(path(f"review/files/<uuid:file_id>/{form}", editor.footage, {"form": form}) for form in editor.SENDERS),
    path("cases/<uuid:case_id>/review/", pages.case_review, name="case-review"),
]
