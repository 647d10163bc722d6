"""The worker's side of a refine job: take a piece, have the model rewrite it, hand that back."""

import asyncio
import importlib
from contextlib import aclosing
from typing import Any

import httpx

from hearth_common.clients import PATIENT, Client, ModelClient, Peers, peers_from
from hearth_common.errors import HearthError, UnavailableError
from hearth_common.jobs.worker import work_on
from hearth_common.settings import load_settings
from hearth_common.tasks import in_thread
from hearth_common.wire.jobs import Lease
from hearth_common.wire.modelmgr import BROKEN_STREAM, CONTEXT_OVERFLOW
from hearth_kb.refine.steps import Rewrite, Step, StepRequest


def run_queued(job: str) -> None:
    """What an rq worker calls."""
    asyncio.run(run(peers_from(load_settings()), job))


async def run(peers: Peers, job: str) -> None:
    await work_on(peers, "kb", _refine, job)


async def _refine(peers: Peers, lease: Lease) -> None:
    await in_thread(importlib.import_module, "langchain_ollama")  # it takes a second, and is seldom needed
    async with Client.to("kb", peers) as kb, ModelClient.to("modelmgr", peers) as models:
        request = StepRequest(window=(await models.role("refine")).context_length or 0, **dict(lease))
        while (step := await kb.fetch(Step, "POST", "/internal/refine", request)).piece is not None:
            request.rewrite = await _rewrite(peers, step.piece, step)


async def _rewrite(peers: Peers, piece: int, step: Step) -> Rewrite:
    import langsmith
    from langchain_ollama import ChatOllama
    from ollama import ResponseError

    langsmith.configure(enabled=False)  # a variable set for another program must not send notes away
    async with aclosing(httpx.AsyncHTTPTransport(verify=False)) as transport:
        model = ChatOllama(
            model="refine",
            base_url=f"{peers.urls['modelmgr']}/background",
            num_predict=step.max_tokens,
            client_kwargs={
                "headers": {"authorization": f"Bearer {peers.secret}"},
                "timeout": PATIENT,
                "trust_env": False,
                "verify": False,
            },
            async_client_kwargs={"transport": transport},
        )
        try:
            reply = await model.ainvoke([("system", step.system), ("human", step.prompt)])
        except ResponseError as error:
            detail: dict[str, Any] = (
                error.error if isinstance(error.error, dict) else {"message": str(error), "code": None}
            )
            if detail["code"] in (BROKEN_STREAM, CONTEXT_OVERFLOW):
                return Rewrite(piece=piece, text="", cut_off=True)
            raise HearthError(detail["message"], code=detail["code"], status=error.status_code) from error
        except (httpx.TransportError, ConnectionError) as error:
            raise UnavailableError("Hearth's modelmgr service went away.") from error
    return Rewrite(piece=piece, text=reply.text, cut_off=reply.response_metadata.get("done_reason") != "stop")
