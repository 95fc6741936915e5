from django.urls import path

from webapp.incidents.views import cases, media, members, tools

urlpatterns = [
    path("", cases.cases, name="cases"),
    path("cases/", cases.open_case, name="open-case"),
    path("cases/<uuid:case_id>/", cases.case, name="case"),
    path("cases/<uuid:case_id>/title/", members.rename, name="rename-case"),
    path("cases/<uuid:case_id>/members/", members.members, name="members"),
    path("cases/<uuid:case_id>/members/add/", members.add, name="add-member"),
    path("cases/<uuid:case_id>/members/<int:user_id>/remove/", members.remove, name="remove-member"),
    path("cases/<uuid:case_id>/tools/<str:tool>/", tools.tool_fields, name="tool-fields"),
    path("files/<uuid:file_id>/frame", media.frame, name="frame"),
    path("files/<uuid:file_id>/crop", media.crop, name="crop"),
    path("files/<uuid:file_id>/proxy", media.proxy, name="proxy"),
    path("runs/<uuid:run_id>/steps/<int:number>/pictures/<int:place>", media.picture, name="picture"),
]
