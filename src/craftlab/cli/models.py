"""The options that choose models and cap their spending."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from craftlab.npc.models.endpoints import Trust
    from craftlab.npc.models.settings import ModelChoice
    from craftlab.npc.scenario import Scenario

_MODEL = "Drives every actor that has a goal. Providers: openai, openai-responses, anthropic, google, ollama."
Model = Annotated[str | None, typer.Option(metavar="PROVIDER:NAME", help=_MODEL)]
Models = Annotated[list[str] | None, typer.Option(metavar="PROVIDER:NAME[@URL]", help=f"{_MODEL} Repeatable.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="Where --model is served, if not by its provider.")]
CallMode = Annotated[str | None, typer.Option(metavar="MODE", help="auto, tools or schema. [default: auto]")]
Temperature = Annotated[float | None, typer.Option(help="For --model. [default: the service's]")]
Timeout = Annotated[float | None, typer.Option(help="Seconds that --model may take to answer. [default: 90]")]
ReplyTokens = Annotated[int | None, typer.Option(help="The most tokens in one reply from --model. [default: 2048]")]
Price = Annotated[str | None, typer.Option(metavar="IN,OUT", help="Of --model: US dollars for a million tokens.")]
Keys = Annotated[
    list[str] | None,
    typer.Option(
        "--key", metavar="URL=VARIABLE", help="Send this endpoint the key in this environment variable. Repeatable."
    ),
]
MaxCalls = Annotated[
    int | None, typer.Option(min=1, help="Cap on a run's model calls. [default: the scenario's, or 200]")
]
MaxTokens = Annotated[int | None, typer.Option(min=1, help="Cap on its tokens. [default: the scenario's, or 400,000]")]
MaxCost = Annotated[float | None, typer.Option(help="Cap on its cost in US dollars. [default: the scenario's, or 1]")]
MaxSeconds = Annotated[float | None, typer.Option(help="Cap on its time. [default: the scenario's, or 120]")]


def chosen_models(context: typer.Context) -> "tuple[list[ModelChoice], Trust]":
    """What --model names, and the endpoints that the user has named and so trusts with a key."""
    import re

    from craftlab.core.errors import InputError
    from craftlab.core.mistakes import as_input_error
    from craftlab.npc.models.endpoints import Trust
    from craftlab.npc.models.settings import ModelChoice, checked_url

    given = context.params
    names = [given["model"]] if isinstance(given.get("model"), str) else given.get("model") or []
    shared = {
        "base_url": given.get("base_url"),
        "mode": given.get("call_mode"),
        "temperature": given.get("temperature"),
        "timeout": given.get("timeout"),
        "max_tokens": given.get("reply_tokens"),
        "price": given.get("price") and dict(zip(("input", "output"), given["price"].split(",", 1), strict=False)),
    }
    if not names and any(value is not None for value in shared.values()):
        raise InputError("--base-url and the other settings of a model go with --model.")
    models = []
    for text in names:
        name, *url = re.split(r"@(?=https?://)", text, maxsplit=1)
        with as_input_error("--model"):
            models.append(
                ModelChoice.model_validate({**shared, "name": name, "base_url": url[0] if url else shared["base_url"]})
            )
    keys = {}
    for pair in given.get("keys") or ():
        url_text, _, variable = pair.rpartition("=")
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable):
            raise InputError(
                "--key takes URL=VARIABLE: the name of an environment variable in capitals, never the key itself."
            )
        with as_input_error("--key"):
            keys[checked_url(url_text)] = variable
    # A URL after @ is often another company's, so it does not get the provider's usual key.
    typed = {(model.provider, model.base_url) for model, text in zip(models, names, strict=True) if "@http" not in text}
    caps = {name for name in ("calls", "tokens", "cost") if given.get(f"max_{name}") is not None}
    return models, Trust(typed, keys, caps)


def capped(scenario: "Scenario", context: typer.Context) -> "Scenario":
    from craftlab.core.mistakes import as_input_error

    given = context.params
    caps = {
        name: cap for name in ("calls", "tokens", "cost", "seconds") if (cap := given.get(f"max_{name}")) is not None
    }
    endless = {}
    if given.get("until_stopped"):
        endless, caps = {"until_stopped": True}, {"steps": None, "seconds": None} | caps
    owners = {"owners": [*scenario.owners, *given["owner"]]} if given.get("owner") else {}
    with as_input_error("The options"):
        return scenario.changed(**({"limits": caps} if caps else {}), **endless, **owners)
