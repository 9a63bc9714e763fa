"""One request to one service, through pydantic-ai, which only translates. Its own retries are off."""

import contextlib
import json
import os
from collections.abc import Iterator

import genai_prices
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from craftlab.npc.models.endpoints import Endpoint
from craftlab.npc.models.exchange import NativeCall, Reply, Request
from craftlab.npc.models.settings import ModelChoice

_NO_KEY = "no-key"  # the SDKs insist on one
_SDK_VARIABLES = ("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OLLAMA_")


def connect(choice: ModelChoice, endpoint: Endpoint) -> Model:
    name, url, key = choice.model_id, endpoint.url, endpoint.key or _NO_KEY
    with contextlib.nullcontext() if endpoint.usual else _without_credentials():
        if choice.provider == "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            anthropic = AnthropicProvider(base_url=url, api_key=key)
            anthropic.client.max_retries = 0
            return AnthropicModel(name, provider=anthropic)
        if choice.provider == "google":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(name, provider=GoogleProvider(base_url=url, api_key=key))

        from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
        from pydantic_ai.profiles.openai import OpenAIModelProfile
        from pydantic_ai.providers.openai import OpenAIProvider

        provider = OpenAIProvider(base_url=url, api_key=key)
        # Set on the client: as a request's setting it would make a new client, which reads the environment again.
        provider.client.max_retries = 0
        if choice.provider == "openai-responses" or (endpoint.official and "codex" in name):
            return OpenAIResponsesModel(name, provider=provider)
        # Ollama and most compatible servers know only the older name of the reply's limit.
        profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=endpoint.official)
        return OpenAIChatModel(name, provider=provider, profile=profile)


@contextlib.contextmanager
def _without_credentials() -> Iterator[None]:
    """An SDK's client also takes tokens, organisations and extra headers from the environment when it is made."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(_SDK_VARIABLES)}
    try:
        yield
    finally:
        os.environ.update(hidden)


async def send(model: Model, choice: ModelChoice, request: Request, seed: int) -> tuple[Reply, int, int]:
    """The reply, with its input and output tokens (0 where the service gave none)."""
    settings = ModelSettings(max_tokens=choice.max_tokens, timeout=choice.timeout, seed=seed)
    if choice.temperature is not None:
        settings["temperature"] = choice.temperature
    if choice.top_p is not None:
        settings["top_p"] = choice.top_p
    if request.reply_schema:
        output = OutputObjectDefinition(request.reply_schema, name="call")
        parameters = ModelRequestParameters(output_mode="native", output_object=output)
    else:
        tools = [
            ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.parameters)
            for tool in request.tools
        ]
        # Disallowing text asks for a call wherever the model can be made to give one.
        parameters = ModelRequestParameters(function_tools=tools, allow_text_output=False)
    prompt = messages.ModelRequest([messages.SystemPromptPart(request.system), messages.UserPromptPart(request.user)])
    try:
        response = await model_request(model, [prompt], model_settings=settings, model_request_parameters=parameters)
    except (
        exceptions.ModelEmptyResponseError,
        exceptions.ModelInvalidResponseError,
        exceptions.ContentFilterError,
    ) as error:
        # Gateways report an outage with status 200. Anything else in the API's form is an empty answer.
        if isinstance(error.body, dict) and error.body.get("error"):
            raise ConnectionError(error.body["error"]) from None
        if isinstance(error, exceptions.ModelInvalidResponseError) and not isinstance(error.body, dict):
            raise
        return Reply(), 0, 0
    if (response.provider_details or {}).get("finish_reason") == "error":
        raise ConnectionError('finish_reason is "error"')
    calls = [
        NativeCall(name=call.tool_name, arguments=call.args if isinstance(call.args, str) else json.dumps(call.args))
        for call in response.tool_calls
    ]
    reply = Reply(
        text=response.text or "",
        thinking=response.thinking or "",
        calls=calls,
        served_model=response.model_name,
        cut_short=response.finish_reason == "length",
    )
    return reply, response.usage.input_tokens, response.usage.output_tokens


def price(choice: ModelChoice, input_tokens: int, output_tokens: int, *, official: bool) -> float | None:
    """US dollars with no cache discount, or None if that is not known. A provider's list price is never undercut."""
    given = choice.price
    stated = (input_tokens * given.input + output_tokens * given.output) / 1e6 if given else None
    if not official and (stated is not None or choice.provider == "ollama"):
        return stated or 0
    usage = genai_prices.Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        listed = genai_prices.calc_price(usage, choice.model_id, provider_id=choice.provider.partition("-")[0])
    except LookupError:
        return stated
    return max(float(listed.total_price), stated or 0)
