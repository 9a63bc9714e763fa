"""Where a model is asked, and which key goes there. A key goes to its own provider, or where `--key-env` sends it."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from craftlab.core.errors import InputError, SystemFault
from craftlab.npc.models.settings import ModelChoice, checked_url

_OPENAI = ("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",))
_SERVICES = {
    # The usual URL, the variable that replaces it, and the variables that may hold the key.
    "openai": _OPENAI,
    "openai-responses": _OPENAI,
    "anthropic": ("https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",)),
    "google": (
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    ),
    "ollama": ("http://127.0.0.1:11434/v1", "OLLAMA_BASE_URL", ("OLLAMA_API_KEY",)),
}
_SHORTEST_SECRET = 8
"""A shorter "key" is a placeholder such as "none", and hiding it would garble ordinary words."""


@dataclass(frozen=True)
class Trust:
    """What the user has said on the command line, as against what a scenario file says."""

    keys: Mapping[str, str] = field(default_factory=dict)
    """By URL, the variable that holds its key."""
    caps: Collection[str] = ()
    """The names of the limits that were given."""


class ModelRefused(SystemFault):
    """Trying again cannot help, so the run stops."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str | None = field(repr=False)
    key_variable: str | None
    """None if it gets no key."""
    usual: bool
    """The provider's own, or the one that its variable names: where the environment's credentials belong."""
    official: bool
    """The provider's own paid service."""

    def redact(self, text: str) -> str:
        return text.replace(self.key, "[key]") if self.key and len(self.key) >= _SHORTEST_SECRET else text

    @property
    def key_advice(self) -> str:
        if self.key_variable:
            return f"Check {self.key_variable}."
        return f"Keys do not go to this endpoint, so it got no key. To send one, add --key-env {self.url}=VARIABLE."


def endpoint_for(choice: ModelChoice, trust: Trust) -> Endpoint:
    official, url_variable, key_variables = _SERVICES[choice.provider]
    try:
        usual = checked_url(os.environ.get(url_variable) or official)
    except ValueError as error:
        raise InputError(f"{url_variable}: {error}") from None
    url = choice.base_url or usual
    named = trust.keys.get(url)
    variables = [named] if named else key_variables if url == usual else ()
    variable = next((name for name in variables if os.environ.get(name, "").strip()), next(iter(variables), None))
    key = (os.environ.get(variable, "").strip() or None) if variable else None
    is_official = url == official and choice.provider != "ollama"
    if not key and variable and (is_official or named):
        raise InputError(f"{choice.name} needs a key: set {variable}.")
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a character that cannot be in a key. Copy the key again.")
    return Endpoint(url, key, variable, url == usual, is_official)
