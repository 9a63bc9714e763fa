"""Asking a model: the choice of mode, the back-off, and what each kind of fault comes to."""

import asyncio
import random
import time
from dataclasses import dataclass

from pydantic_ai import exceptions

from craftlab.npc.models import wire
from craftlab.npc.models.endpoints import Endpoint
from craftlab.npc.models.exchange import Reply, Request, Spend
from craftlab.npc.models.prompt import size
from craftlab.npc.models.settings import Mode, ModelChoice
from craftlab.npc.models.sizing import tokens
from craftlab.npc.providers.base import plain_json

FIRST_BACK_OFF_SECONDS = 0.5
MAX_BACK_OFF_SECONDS = 60
_RETRIED_STATUSES = (408, 409, 425, 429)


class Fault(Exception):
    """One attempt failed. The message is ours alone: it holds none of the service's words."""

    def __init__(self, kind: str, words: str, spend: Spend, refusal: str | None) -> None:
        super().__init__(kind)
        self.words = words
        self.spend = spend
        self.refusal = refusal
        """Set if trying again cannot help."""


@dataclass
class BackOff:
    """Shared by all who use one endpoint, so that one actor's 429 holds the others back too."""

    until: float = 0

    async def wait(self) -> None:
        while (left := self.until - time.monotonic()) > 0:
            await asyncio.sleep(left)

    def extend(self, seconds: float) -> None:
        self.until = max(self.until, time.monotonic() + min(seconds, MAX_BACK_OFF_SECONDS))


class Service:
    def __init__(self, choice: ModelChoice, endpoint: Endpoint, back_off: BackOff) -> None:
        self.choice = choice
        self.label = f"{choice.name} at {endpoint.url}"
        self._endpoint = endpoint
        self._back_off = back_off
        self._model = wire.connect(choice, endpoint)
        # Hosted models are trained to call tools. A local server can hold any model to a schema.
        hosted = endpoint.official or choice.provider not in ("openai", "ollama")
        self.mode: Mode = ("tools" if hosted else "schema") if choice.mode == "auto" else choice.mode
        self._may_switch = choice.mode == "auto"

    async def close(self) -> None:
        async with self._model:  # leaving closes its connections
            pass

    def switch_mode(self, failed: Mode) -> bool:
        """In auto mode, change once. Returns whether the mode now differs from the one that failed."""
        if self._may_switch and self.mode == failed:
            self.mode, self._may_switch = "schema" if failed == "tools" else "tools", False
        return self.mode != failed

    def spend(self, input_tokens: int, output_tokens: int, seconds: float = 0) -> Spend:
        cost = wire.price(self.choice, input_tokens, output_tokens, official=self._endpoint.official)
        counts = {"input_tokens": input_tokens, "output_tokens": output_tokens, "unpriced_calls": int(cost is None)}
        return Spend(calls=1, cost=cost or 0, seconds=round(seconds, 3), **counts)

    async def ask(self, request: Request, seed: int, attempt: int) -> tuple[Reply, Spend]:
        """One attempt. A `Fault` has already set the back-off for the next."""
        await self._back_off.wait()
        began = time.monotonic()
        try:
            async with asyncio.timeout(self.choice.timeout):
                reply, used, made = await wire.send(self._model, self.choice, request, seed)
        except Exception as error:  # each SDK has errors of its own, and lets some of its HTTP library's through
            raise self._fault(error, request, attempt) from None
        reply = Reply.model_validate(plain_json(reply.model_dump(), self._endpoint.redact))
        said = reply.text + reply.thinking + "".join(call.arguments for call in reply.calls)
        return reply, self.spend(max(used, 0) or size(request), max(made, 0) or tokens(said), time.monotonic() - began)

    def _fault(self, error: Exception, request: Request, attempt: int) -> Fault:
        status, phase = getattr(error, "status_code", None), getattr(error, "phase", None)
        timed_out = "timeout" in type(error).__name__.lower()
        unanswered = "no connection" if phase == "connect" else "a time-out" if timed_out else "no usable answer"
        kind = f"HTTP {status}" if status else unanswered
        words = str(plain_json(str(getattr(error, "body", None) or error), self._endpoint.redact))[:300]
        spend = Spend()
        if phase == "read" or (timed_out and phase != "connect"):  # the service may have done the work, and billed it
            spend = self.spend(size(request), self.choice.max_tokens if timed_out else 0)
        rejected = isinstance(error, exceptions.UserError) or (
            status in range(400, 500) and status not in _RETRIED_STATUSES
        )
        refusal = None
        if status in (401, 403) or isinstance(error, exceptions.ModelAuthenticationError):
            refusal = f"refused the key ({kind}). {self._endpoint.key_advice}"
        elif status == 404 or isinstance(error, exceptions.ModelNotFoundError):
            refusal = f"is an unknown model ({kind}). Check its name, and the URL, which often ends in /v1."
        elif status == 402 or isinstance(error, exceptions.ModelQuotaExceededError):
            refusal = f"says that the account's quota is spent ({kind})."
        elif rejected:
            refusal = (
                None if self.switch_mode(request.mode) else f"rejected the request in {request.mode} mode: {words}"
            )
        else:
            asked = getattr(error, "retry_after", None) or 0
            self._back_off.extend(max(asked, FIRST_BACK_OFF_SECONDS * 2**attempt * random.uniform(1, 1.25)))
        return Fault(kind, words, spend, refusal and f"{self.label} {refusal}")
