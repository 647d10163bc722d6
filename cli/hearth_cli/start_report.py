"""Shows in the terminal what the page shows while Hearth gets ready."""

import asyncio

from hearth_cli.plain import aside
from hearth_cli.terminal import ProgressBars
from hearth_common.clients import Client
from hearth_common.wire.kb import VaultStatus
from hearth_common.wire.modelmgr import ModelsState, Offer

POLL_SECONDS = 0.25
VAULT_POLL_SECONDS = 2


async def report_start(gateway: Client) -> None:
    notices_shown = 0
    with ProgressBars() as bars:
        while True:
            state = await gateway.fetch(ModelsState, "GET", "/v1/modelmgr")
            for notice in state.notices[notices_shown:]:
                aside(notice, "yellow")
            notices_shown = len(state.notices)
            bars.show(state.progress)
            if state.status != "starting":
                break
            await asyncio.sleep(POLL_SECONDS)
    for chat in (role for role in state.roles if role.role == "chat" and role.model):
        aside(chat.note or f"{chat.model} answers.", "green")
    report_advice(state)
    await _report_vault(gateway)


async def _report_vault(gateway: Client) -> None:
    vault = await gateway.fetch(VaultStatus, "GET", "/v1/kb/status")
    if vault.unread:
        aside(f"Reading {vault.unread:,} notes.")
    while vault.unread and not vault.problem:
        await asyncio.sleep(VAULT_POLL_SECONDS)
        vault = await gateway.fetch(VaultStatus, "GET", "/v1/kb/status")
    if vault.pending and not vault.problem:
        aside("Keywords find every note. Search by meaning follows; `hearth kb status` shows how far.")
    if vault.problem:
        aside(vault.problem, "red")
    for notice in vault.notices:
        aside(notice, "yellow")


def report_advice(state: ModelsState) -> None:
    for problem in state.problems:
        aside(problem, "red")
    for offer in state.offers:
        aside(_describe(offer))


def _describe(offer: Offer) -> str:
    size = f" ({offer.size / 1e9:.1f} GB)" if offer.size else ""
    return f"For the {offer.role} role{size}: hearth models pull {offer.model}"
