"""An oracle that asks a language model, at an OpenAI-compatible address."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, Self
from urllib.parse import urlsplit

import pandas as pd

from activecc._arrays import Pair, check_count
from activecc._extras import require
from activecc._text import shorten
from activecc.constraints.checks import check_pairs, check_rows
from activecc.errors import ActiveCCError, InputError
from activecc.oracles.prompt import ANSWERS, Message, messages, read_reply

MODEL_PREFIX = "model:"
KEY_VARIABLE = "OPENAI_API_KEY"

# A refusal of one pair's content would come again on every try, so it counts as a don't-know.
_ABOUT_THE_RECORDS = ("content_filter", "content_policy_violation", "context_length_exceeded")
_CURES = {
    401: "Put the key in the environment variable {variable}.",
    403: "Check that the key in {variable} may use this model.",
    404: "Check the model's name, and the address, which usually ends in /v1.",
    429: "Wait, ask fewer at a time, or check the account's quota.",
}


class EndpointError(ActiveCCError, ConnectionError):
    """A language model's server gave no answer, even after the retries."""


class LanguageModelOracle:
    """An annotator that puts each pair of records to a language model. It needs the `llm` extra.

    Nothing is sent before `query` is called, and no pair is sent twice. Pass the oracle to
    `Session.run`, and close it afterwards or use it in a `with` block.

    Parameters
    ----------
    records : DataFrame, list of texts or of dicts, or callable
        What the model sees of each row. A callable gets a row's position and returns its record.
        All that a record holds is sent, so leave out the truth and whatever is private.
    model : str
        The model's name on the server.
    url : str
        The base address of an OpenAI-compatible API. It usually ends in /v1.
    same : str
        A sentence on what makes two records the same.
    key_variable : str
        The environment variable that holds the key, if the server wants one.
    max_tokens : int
        The longest reply. A model that reasons first needs a thousand or more.
    timeout : float
        The seconds that each try may take.
    retries : int
        The number of tries after the first.

    Attributes
    ----------
    annotator : str
        "model:" and the model's name. A session records the answers under it.
    unreadable : dict
        The replies that were none of the allowed answers, by pair.

    Examples
    --------
    This shows the question for one pair, and sends nothing.

    >>> from activecc import LanguageModelOracle
    >>> texts = ["Where is my card?", "My card has not come."]
    >>> with LanguageModelOracle(
    ...     texts, "MODEL", url="http://localhost:8000/v1", same="Both want the same thing."
    ... ) as oracle:
    ...     print(oracle.messages(0, 1)[-1]["content"])
    Record A: "Where is my card?"
    Record B: "My card has not come."
    Are A and B the same or different? Reply with one word: same, different or unsure.
    """

    def __init__(
        self,
        records: pd.DataFrame | Sequence[Any] | Callable[[int], Any],
        model: str,
        *,
        url: str,
        same: str,
        key_variable: str = KEY_VARIABLE,
        max_tokens: int = 16,
        timeout: float = 60.0,
        retries: int = 4,
    ) -> None:
        check_settings(model, url, same, key_variable, timeout)
        self.model, self.url, self.same = model, url, same
        self.annotator = MODEL_PREFIX + model
        self.unreadable: dict[Pair, str] = {}
        self._records = records if callable(records) or hasattr(records, "iloc") else list(records)
        self._key_variable = key_variable
        self._options = {"temperature": 0, "max_tokens": check_count(max_tokens, "max_tokens")}
        self._answers: dict[Pair, bool | None] = {}
        self._openai = require("openai", "llm")
        self._client = self._openai.OpenAI(
            base_url=url,
            api_key=read_key(key_variable) or "none",
            timeout=timeout,
            max_retries=check_count(retries, "retries", least=0),
            # Neither a redirect nor a proxy may take local records elsewhere.
            http_client=self._openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not is_local(url)
            ),
        )

    def messages(self, i: int, j: int) -> list[Message]:
        """Return the chat messages that `query` would send for this pair."""
        return messages(self.same, *map(self._record, self._pair(i, j)))

    def query(self, i: int, j: int) -> bool | None:
        """Ask the model, and return True for same, False for different, or else None."""
        pair = self._pair(i, j)
        if pair not in self._answers:
            reply = self._reply(self.messages(*pair))
            if (word := read_reply(reply)) not in ANSWERS:
                self.unreadable[pair] = self._without_key(reply)
            self._answers[pair] = ANSWERS.get(word)
        return self._answers[pair]

    def __call__(self, i: int, j: int) -> bool | None:
        return self.query(i, j)

    def _pair(self, i: int, j: int) -> Pair:
        pairs = check_pairs([(i, j)])
        if not callable(self._records):
            check_rows(pairs, len(self._records))
        return int(pairs[0, 0]), int(pairs[0, 1])

    def _record(self, row: int) -> Any:
        records = self._records
        if isinstance(records, pd.DataFrame):
            return records.iloc[[row]].dropna(axis=1).to_dict("records")[0]
        return records(row) if callable(records) else getattr(records, "iloc", records)[row]

    def _reply(self, prompt: list[Message]) -> str:
        options = self._options
        try:
            result = self._client.chat.completions.create(
                model=self.model, messages=prompt, **options
            )
        except self._openai.BadRequestError as error:
            if error.code in _ABOUT_THE_RECORDS:
                return error.code
            if error.param not in ("temperature", "max_tokens") or error.param not in options:
                raise self._failure(error) from None
            self._options = _without(options, error.param)
            return self._reply(prompt)
        except (self._openai.OpenAIError, ValueError) as error:
            raise self._failure(error) from None  # the cause may quote the key
        try:
            return str(result.choices[0].message.content or "")
        except (AttributeError, IndexError, TypeError):
            raise self._failure(ValueError(result)) from None

    def _failure(self, error: Exception) -> EndpointError:
        said = shorten(self._without_key(str(getattr(error, "body", None) or error)), 300)
        if isinstance(error, self._openai.APITimeoutError):
            cause = "did not answer in time. Allow it longer, or ask fewer at a time."
        elif isinstance(error, self._openai.APIConnectionError):
            reason = shorten(self._without_key(str(error.__cause__ or error)), 200)
            cause = f"cannot be reached ({reason}). Check the address, and that the server runs."
        elif (status := getattr(error, "status_code", None)) is None:
            cause = f"did not reply as an OpenAI-compatible API does ({said}). {_CURES[404]}"
        elif 300 <= status < 400:
            cause = "redirects to another address. Give that one, if the records may go there."
        else:
            cure = _CURES.get(status, "Try again later." if status >= 500 else _CURES[404])
            cause = f"gave the error {status} ({said}). {cure.format(variable=self._key_variable)}"
        return EndpointError(f"{self.model} at {self.url} {cause}")

    def _without_key(self, text: str) -> str:
        key = read_key(self._key_variable)
        return text.replace(key, "[the key]") if key else text

    def close(self) -> None:
        """Close the connections."""
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _without(options: dict[str, int], refused: str) -> dict[str, int]:
    """Reasoning models take no temperature, and know the limit by a newer name."""
    kept = {name: value for name, value in options.items() if name != refused}
    return kept | ({"max_completion_tokens": options[refused]} if refused == "max_tokens" else {})


def is_model(annotator: str | None) -> bool:
    return isinstance(annotator, str) and annotator.startswith(MODEL_PREFIX)


def read_key(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def check_settings(model: str, url: str, same: str, key_variable: str, timeout: float) -> None:
    for text, what in ((model, "The model's name"), (same, "The sentence on what is the same")):
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"{what} must be a text that is not empty.")
    _check_url(url)
    key = read_key(key_variable)
    # The name is not repeated, in case it is the key itself.
    if key_variable != KEY_VARIABLE and not key:
        raise InputError("The environment variable named for the key is not set. Set it first.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"The key in {key_variable} holds a sign that no key has. Copy it again.")
    if not 0 < timeout < float("inf"):
        raise InputError(f"The timeout must be a number of seconds above 0, not {timeout}.")


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except (ValueError, AttributeError):
        is_usable = False
    if not is_usable or not url.isprintable() or " " in url:
        raise InputError("The model's address must have the form http(s)://HOST[:PORT]/v1.")
    if "@" in parts.netloc or parts.query:
        raise InputError(
            "The model's address must hold no password and no ?query. "
            "Put the key in an environment variable."
        )
