"""A language model behind an OpenAI-compatible chat endpoint."""

import logging

from analysis.episode import Episode
from analysis.grammar import grammar
from analysis.policies.endpoint import Endpoint, RefusedError
from analysis.policies.pictures import messages_with_pictures
from analysis.prompts import messages
from analysis.questions.intents import warm_up

MAX_TOKENS = 512
log = logging.getLogger(__name__)


class ServedModel:
    def __init__(
        self, url: str, model: str | None = None, api_key: str | None = None, sees: bool = False, brief: bool = False
    ) -> None:
        self.endpoint = Endpoint(url, model, api_key)
        self.name = self.endpoint.name
        self._messages = messages_with_pictures if sees else messages
        self._brief = brief
        self._constrained = True

    def warm_up(self) -> None:
        warm_up()
        _ = self.endpoint.model

    def write(self, episode: Episode) -> str:
        body = {"messages": self._messages(episode, self._brief), "max_tokens": MAX_TOKENS, "stop": ["\nObservation:"]}
        if not self._constrained:
            return self.endpoint.complete(body)
        rules = grammar(episode)
        try:
            # vLLM reads the first of these and llama.cpp the second; each ignores the other.
            return self.endpoint.complete(body | {"structured_outputs": {"grammar": rules}, "grammar": rules})
        except RefusedError as refusal:
            text = self.endpoint.complete(body)
            log.warning("The model writes without a grammar from now on: %s", refusal)
            self._constrained = False
            return text
