"""Asks an OpenAI-compatible server, and copes with the ways in which such servers differ."""

import os
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from annotate.annotators.confidence import Token, confidence_in
from annotate.annotators.prompts import Prompt
from annotate.errors import EndpointError, InputError
from annotate.messages import shortened

URL_VARIABLE, KEY_VARIABLE = "OPENAI_BASE_URL", "OPENAI_API_KEY"
TOO_LONG = "prompt too long"

_RETRIES, _ALTERNATIVES = 4, 20
_ABOUT_THE_ITEM = (400, 413, 422, 500)
_OVER_CONTEXT = re.compile(r"context[ _](size|length|window)", re.IGNORECASE)
# Ollama cuts a prompt down to its context without a word. English has about four to a token.
_MOST_CHARACTERS_A_TOKEN = 6


class Reply(BaseModel):
    """As it is stored."""

    content: str | None = None
    refusal: str | None = None
    finish_reason: str | None = None
    served_by: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    confidence: dict[str, float | None] = {}
    """By question."""


class ItemError(EndpointError):
    """The server failed on one prompt, and may not on the next."""


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: dict[str, Any] | None = None


class _Usage(BaseModel):
    prompt_tokens: int = Field(ge=0)
    completion_tokens: int = Field(ge=0)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    system_fingerprint: str | None = None
    usage: _Usage | None = None


def checked_url(base_url: str | None) -> str:
    if not (url := base_url or os.environ.get(URL_VARIABLE)):
        raise InputError(
            f"Name the model's server with --base-url or {URL_VARIABLE}, such as "
            "https://api.openai.com/v1 or http://localhost:11434/v1."
        )
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = not (parts.username or parts.password or parts.query or parts.port == 0)
        if parts.scheme in ("http", "https") and parts.hostname and is_plain and url.isprintable():
            return url
    raise InputError(
        "The server's address must be an http(s) URL with no password or query, such as "
        f"http://localhost:11434/v1. A key goes in {KEY_VARIABLE}."
    )


class ModelServer:
    def __init__(self, url: str, model: str, max_tokens: int) -> None:
        import openai

        self._url, self._model, self._key = url, model, os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has. Copy it again.")
        self._client = openai.OpenAI(
            base_url=url, api_key=self._key or "none", max_retries=_RETRIES
        )
        self._max_tokens = max_tokens
        self._refused: set[str] = set()

    def close(self) -> None:
        self._client.close()

    def ask(self, prompt: Prompt) -> Reply:
        import openai

        options = self._options()
        schema = {"name": "answers", "strict": True, "schema": prompt.schema}
        create: Any = self._client.chat.completions.with_raw_response.create
        try:
            response = create(
                model=self._model,
                messages=prompt.messages,
                response_format={"type": "json_schema", "json_schema": schema},
                **options,
            )
        except openai.APIConnectionError as error:
            raise EndpointError(
                f"{self._url} did not answer. Check the address, and that the server runs."
            ) from error
        except openai.APIStatusError as error:
            status, said = error.status_code, self._said(error.body)
            if status == 400 and _OVER_CONTEXT.search(str(error.body)):
                return Reply(finish_reason=TOO_LONG)
            # Reasoning models take none of these.
            named = {
                n for n in ("max_tokens", "temperature", "logprobs") if n in said
            } & options.keys()
            if status in (400, 403) and named:
                self._refused |= named
                return self.ask(prompt)
            fix = {
                401: f" Check {KEY_VARIABLE}.",
                404: " Check the model's name, and that the address ends in /v1.",
            }
            fault = ItemError if status in _ABOUT_THE_ITEM else EndpointError
            raise fault(
                f"{self._url} answered {status}: {shortened(said, 300)}{fix.get(status, '')}"
            ) from None
        try:
            return self._reply(_Completion.model_validate_json(response.content), prompt)
        except ValidationError:
            raise ItemError(
                f"{self._url} did not answer with a chat completion. Check the address."
            ) from None

    def _options(self) -> dict[str, Any]:
        refused = set(self._refused)
        cap = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        options: dict[str, Any] = {cap: self._max_tokens}
        options |= {} if "temperature" in refused else {"temperature": 0}
        return options | (
            {} if "logprobs" in refused else {"logprobs": True, "top_logprobs": _ALTERNATIVES}
        )

    def _said(self, body: object) -> str:
        said = str(body.get("message", body) if isinstance(body, dict) else body)
        return said.replace(self._key, "…") if self._key else said

    def _reply(self, completion: _Completion, prompt: Prompt) -> Reply:
        choice, tokens = completion.choices[0], []
        with suppress(
            ValidationError, TypeError
        ):  # The reply is paid for, and stands without them.
            tokens = [Token.model_validate(t) for t in (choice.logprobs or {}).get("content") or ()]
        # A server that counts nothing is charged the most that it could have.
        usage = completion.usage or _Usage(
            prompt_tokens=prompt.tokens(at_most=True), completion_tokens=self._max_tokens
        )
        is_cut = completion.system_fingerprint == "fp_ollama" and (
            len(" ".join(prompt.text.split())) > _MOST_CHARACTERS_A_TOKEN * usage.prompt_tokens
            or (usage.prompt_tokens > 1024 and usage.prompt_tokens.bit_count() == 1)
        )
        return Reply(
            **choice.message.model_dump(),
            finish_reason=TOO_LONG if is_cut else choice.finish_reason,
            served_by=completion.model,
            input_tokens=usage.prompt_tokens,
            output_tokens=usage.completion_tokens,
            confidence={q.name: confidence_in(q, tokens) for q in prompt.questions},
        )
