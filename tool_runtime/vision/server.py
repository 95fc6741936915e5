"""A vision-language model behind an OpenAI-compatible endpoint."""

import base64
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import httpx
from PIL import Image
from pydantic import AliasPath, BaseModel, Field, ValidationError

from tool_runtime.errors import ModelError
from tool_runtime.media.upright import Rgb

TIMEOUT = httpx.Timeout(300, connect=10)
MAX_TOKENS = 200
Reply = TypeVar("Reply", bound=BaseModel)


class _Models(BaseModel):
    first: Annotated[str, Field(validation_alias=AliasPath("data", 0, "id"))]


class _Completion(BaseModel):
    text: Annotated[str | None, Field(validation_alias=AliasPath("choices", 0, "message", "content"))]


@dataclass(frozen=True)
class Server:
    url: str
    model: str

    @classmethod
    def configured(cls) -> "Server | None":
        """From VTO_VISION_URL and VTO_VISION_MODEL. Where no model is named, the server's first."""
        if not (url := os.environ.get("VTO_VISION_URL", "").rstrip("/")):
            return None
        server = cls(url, os.environ.get("VTO_VISION_MODEL", ""))
        return server if server.model else cls(url, server._request("GET", "models", None, _Models).first)

    def ask(self, prompt: str, pictures: Sequence[Rgb], schema: dict[str, Any]) -> str:
        content = [{"type": "image_url", "image_url": {"url": _data_url(picture)}} for picture in pictures]
        body = {
            "model": self.model,
            "messages": [{"role": "user", "content": [*content, {"type": "text", "text": prompt}]}],
            "temperature": 0,
            "max_tokens": MAX_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": {"name": "judgement", "schema": schema}},
        }
        return self._request("POST", "chat/completions", body, _Completion).text or ""

    def _request(self, method: str, path: str, body: object, reply: type[Reply]) -> Reply:
        key = os.environ.get("VTO_VISION_API_KEY")
        headers = {"Authorization": f"Bearer {key}"} if key else None
        try:
            response = httpx.request(method, f"{self.url}/{path}", json=body, headers=headers, timeout=TIMEOUT)
            return reply.model_validate_json(response.raise_for_status().content)
        except httpx.HTTPStatusError as error:
            fault = f"answered {error.response.status_code}"
        except ValidationError:
            fault = "gave no OpenAI-style reply"
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            fault = f"could not be reached ({type(error).__name__})"
        raise ModelError(f"The vision model's server {fault}. Check VTO_VISION_URL, or unset it to work without.")


def read_reply(text: str, kind: type[Reply]) -> Reply | None:
    """None where a server ignored the schema. Words round the JSON make no difference."""
    try:
        return kind.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError:
        return None


def _data_url(picture: Rgb) -> str:
    encoded = io.BytesIO()
    Image.fromarray(picture).save(encoded, "JPEG", quality=88)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"
