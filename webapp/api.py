"""The REST API. The pages upload, ask and cancel through it too."""

from functools import cached_property

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI, Swagger
from ninja.openapi.schema import OpenAPISchema

from tool_runtime.errors import InputError
from webapp.accounts.access import Session, Token
from webapp.guard.storable import checked_arguments
from webapp.incidents.api import cases, files, runs, tools
from webapp.incidents.changes import Conflict

STATUSES: dict[type[Exception], int] = {PermissionDenied: 403, Conflict: 409, InputError: 422}


class Api(NinjaAPI):
    def get_openapi_schema(self, **_: object) -> OpenAPISchema:
        """Anyone may ask for it, and making it takes about half a second."""
        return self._schema

    @cached_property
    def _schema(self) -> OpenAPISchema:
        return super().get_openapi_schema()


api = Api(
    title="VTO Analyst",
    urls_namespace="api",
    description="Open a case, upload footage, ask, and fetch the report. Make a token on your account page.",
    auth=[Token(), Session()],
    docs=Swagger(settings={"validatorUrl": None}),
)
api.add_decorator(checked_arguments)
for router in (cases.router, files.router, runs.router, tools.router):
    api.add_router("", router)
for app in (
    "annotations",
    "datasets",
    "retraining",
    "casework",
    "watching",
    "evidence",
    "custody",
    "guard",
    "operations",
):
    api.add_router("", f"webapp.{app}.api.router")


def _refuse(request: HttpRequest, error: object) -> HttpResponse:
    status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
    return JsonResponse({"detail": str(error)}, status=status)


for kind in STATUSES:
    api.add_exception_handler(kind, _refuse)
