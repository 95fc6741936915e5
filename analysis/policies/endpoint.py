"""An OpenAI-compatible server. Its credentials never show in a name or an error."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, TypeVar

import httpx
from pydantic import AliasPath, BaseModel, Field, ValidationError

from analysis.policies.base import PolicyError
from analysis.wording import plain
from tool_runtime.errors import InputError, Unavailable

TIMEOUT = httpx.Timeout(300, connect=10)
Reply = TypeVar("Reply", bound=BaseModel)


class Listed(BaseModel):
    id: str
    root: str | None = None
    """What vLLM loaded it from."""


class _Models(BaseModel):
    data: Annotated[list[Listed], Field(min_length=1)]


class _Completion(BaseModel):
    text: Annotated[str | None, Field(validation_alias=AliasPath("choices", 0, "message", "content"))]


class RefusedError(PolicyError):
    """The server will not take the request as it is written."""


class NotFoundError(PolicyError):
    """The server has no such route or model."""


class UnreachableError(PolicyError, Unavailable):
    """The server is down, starting or too busy."""


_ERRORS: dict[int, type[PolicyError]] = {400: RefusedError, 422: RefusedError, 404: NotFoundError}
_ERRORS |= dict.fromkeys((429, 502, 503, 504), UnreachableError)


def is_url(spec: str) -> bool:
    return spec.lower().startswith(("http://", "https://"))


def public_name(model: str) -> str:
    """For a model card. A model may be known by its path, which is nobody else's business."""
    return Path(model).name if model.startswith(("/", ".", "~")) else model


class Endpoint:
    def __init__(
        self, url: str, model: str | None = None, api_key: str | None = None, key_name: str = "VTO_POLICY_API_KEY"
    ) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if not (is_url(url) and address.host):
            raise InputError("the model's URL is not valid; it should look like http://localhost:8000/v1")
        api_key = (api_key or "").strip()
        if not (api_key.isascii() and api_key.isprintable()):
            raise InputError(f"{key_name} holds characters that a header cannot carry")
        path = address.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self.address = str(address.copy_with(userinfo=b"", path=path, query=None, fragment=None))
        self.name = f"{model} at {self.address}" if model else self.address
        self._named_model, self._key_name = model, key_name
        self._secrets = list(filter(None, [api_key, address.password, *address.params.values()]))
        self._client = httpx.Client(
            base_url=self.address,
            params=address.params,
            auth=(address.username, address.password) if address.userinfo else None,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else None,
            timeout=TIMEOUT,
        )

    @cached_property
    def model(self) -> str:
        """Where none was named, the server's first."""
        return self._named_model or self.models()[0].id

    def models(self) -> list[Listed]:
        return self._parsed(self.send("GET", "models"), "models", _Models).data

    def complete(self, body: dict[str, Any]) -> str:
        response = self.send("POST", "chat/completions", {"model": self.model, "temperature": 0} | body)
        return self._parsed(response, "chat/completions", _Completion).text or ""

    def send(self, method: str, path: str, body: dict[str, Any] | None = None) -> httpx.Response:
        try:
            response = self._client.request(method, path, json=body)
        except httpx.HTTPError as error:
            raise UnreachableError(self._fault("did not answer", str(error) or type(error).__name__)) from None
        if not response.is_success:
            kind = _ERRORS.get(response.status_code, PolicyError)
            advice = f" (check {self._key_name})" if response.status_code in (401, 403) else ""
            raise kind(self._fault(f"answered {response.status_code}{advice}", response.text))
        return response

    def _parsed(self, response: httpx.Response, path: str, reply: type[Reply]) -> Reply:
        try:
            return reply.model_validate_json(response.content)
        except ValidationError:
            raise PolicyError(self._fault(f"gave no OpenAI-style reply to /{path}", response.text)) from None

    def _fault(self, what: str, detail: str) -> str:
        for secret in self._secrets:
            detail = detail.replace(secret, "***")
        return f"the model server at {self.address} {what}: {plain(detail)[:300]}"
