"""A language model behind an OpenAI-compatible chat endpoint."""

import logging
from functools import cached_property
from typing import Annotated, Any, TypeVar

import httpx
from pydantic import AliasPath, BaseModel, Field, ValidationError

from analysis.episode import Episode
from analysis.grammar import grammar
from analysis.policies.base import PolicyError
from analysis.policies.pictures import messages_with_pictures
from analysis.prompts import messages
from analysis.questions.intents import warm_up
from analysis.wording import plain
from tool_runtime.errors import InputError

TIMEOUT = httpx.Timeout(300, connect=10)
MAX_TOKENS = 512
Reply = TypeVar("Reply", bound=BaseModel)
log = logging.getLogger(__name__)


class _Models(BaseModel):
    first: Annotated[str, Field(validation_alias=AliasPath("data", 0, "id"))]


class _Completion(BaseModel):
    text: Annotated[str | None, Field(validation_alias=AliasPath("choices", 0, "message", "content"))]


class _RefusedError(PolicyError):
    """The server will not take the request as it is written."""


class ServedModel:
    def __init__(self, url: str, model: str | None = None, api_key: str | None = None, sees: bool = False) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if not address.host:
            raise InputError("the policy's URL is not valid; it should look like http://localhost:8000/v1")
        api_key = (api_key or "").strip()
        if not (api_key.isascii() and api_key.isprintable()):
            raise InputError("VTO_POLICY_API_KEY holds characters that a header cannot carry")
        path = address.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._address = str(address.copy_with(userinfo=b"", path=path, query=None, fragment=None))
        self._named_model = model
        self._messages = messages_with_pictures if sees else messages
        self._secrets = list(filter(None, [api_key, address.password, *address.params.values()]))
        self._constrained = True
        self._client = httpx.Client(
            base_url=self._address,
            params=address.params,
            auth=(address.username, address.password) if address.userinfo else None,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else None,
            timeout=TIMEOUT,
        )

    @property
    def name(self) -> str:
        return f"{self._named_model} at {self._address}" if self._named_model else self._address

    def warm_up(self) -> None:
        warm_up()
        _ = self._model

    @cached_property
    def _model(self) -> str:
        return self._named_model or self._request("GET", "models", None, _Models).first

    def write(self, episode: Episode) -> str:
        body = {
            "model": self._model,
            "messages": self._messages(episode),
            "temperature": 0,
            "max_tokens": MAX_TOKENS,
            "stop": ["\nObservation:"],
        }
        if not self._constrained:
            return self._complete(body)
        rules = grammar(episode)
        try:
            # vLLM reads the first of these and llama.cpp the second; each ignores the other.
            return self._complete(body | {"structured_outputs": {"grammar": rules}, "grammar": rules})
        except _RefusedError as refusal:
            text = self._complete(body)
            log.warning("The model writes without a grammar from now on: %s", refusal)
            self._constrained = False
            return text

    def _complete(self, body: dict[str, Any]) -> str:
        return self._request("POST", "chat/completions", body, _Completion).text or ""

    def _request(self, method: str, path: str, body: dict[str, Any] | None, reply: type[Reply]) -> Reply:
        server = f"the model server at {self._address}"
        try:
            response = self._client.request(method, path, json=body)
        except httpx.HTTPError as error:
            raise PolicyError(f"{server} did not answer: {self._safe(str(error) or type(error).__name__)}") from None
        if not response.is_success:
            kind = _RefusedError if response.status_code in (400, 422) else PolicyError
            advice = " (check VTO_POLICY_API_KEY)" if response.status_code in (401, 403) else ""
            raise kind(f"{server} answered {response.status_code}{advice}: {self._safe(response.text)}")
        try:
            return reply.model_validate_json(response.content)
        except ValidationError:
            raise PolicyError(f"{server} gave no OpenAI-style reply to /{path}: {self._safe(response.text)}") from None

    def _safe(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return plain(text)[:300]
