"""With the official client."""

import asyncio
import re
from contextlib import asynccontextmanager

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from tests.support.notes import text_of

TOOLS_OF = {
    "notes:read": {"search_notes", "list_notes", "read_outline", "read_section", "project_notes"},
    "notes:write": {
        *("create_note", "append_to_note", "replace_section", "tag_note"),
        *("move_note", "delete_note", "undo_change"),
    },
    "memory": {"search_memory", "remember"},
}
EXAMPLES = {"path": "Nothing.md", "to": "Elsewhere.md", "change": 99}


@pytest.fixture
def hearth(hearth):
    hearth.put("/v1/kb/notes/Diary.md", content="#private My bicycle is in Zanzibar.")
    return hearth


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.content[0].text if result.is_error else result.structured_content


@asynccontextmanager
async def connected(hearth, mode="auto"):
    headers = {"authorization": hearth.http.headers["authorization"]}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False) as http,
        mcp.Client(streamable_http_client(f"{hearth.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


def test_every_tool_is_classified_and_needs_its_scope(hearth):
    async def refused_to(caller):
        async with connected(caller) as client:
            tools, refused = (await client.list_tools()).tools, {}
            assert {tool.name for tool in tools} == set().union(*TOOLS_OF.values())
            for tool in tools:
                arguments = {name: EXAMPLES.get(name, "x") for name in tool.input_schema.get("required", ())}
                if lack := re.search(
                    r"lacks the scope ([\w:]+)", str(await use(client, tool.name, **arguments))
                ):
                    refused.setdefault(lack[1], set()).add(tool.name)
            return refused

    for scopes in ([], ["memory"], ["notes:write", "chat"]):
        lacking = {scope: TOOLS_OF[scope] for scope in {"memory", "notes:write"} - set(scopes)}
        assert asyncio.run(refused_to(hearth.client(*scopes))) == lacking
    assert asyncio.run(refused_to(hearth)) == {}
    for tool in set().union(*TOOLS_OF.values()):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}}
        assert hearth.http.post("/mcp", json=call, headers={"authorization": ""}).status_code == 401


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_http_a_token_gets_what_its_scopes_allow(hearth, vault, mode):
    async def run(caller):
        async with connected(caller, mode) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert tools["search_notes"].input_schema["required"] == ["query"]
            assert tools["delete_note"].annotations.destructive_hint
            hits = (await use(client, "search_notes", query="bicycle"))["items"]
            assert [hit["path"] for hit in hits] == ["Garage.md"]
            assert "There is no note" in await use(client, "read_outline", path="Diary.md")
            assert "lacks the scope memory" in await use(client, "search_memory", query="x")

            read = await use(client, "read_section", path="garage", section="bicycle")
            edit = {"path": "Garage", "section": "bicycle", "content": "Sold.", "version": read["version"]}
            receipt = await use(client, "replace_section", **edit)
            assert text_of(vault / "Garage.md") == "# Bicycle\nSold.\n"
            await use(client, "undo_change", change=receipt["change"])
            assert text_of(vault / "Garage.md") == read["content"]

    asyncio.run(run(hearth.client("notes:write")))
    assert hearth.http.post("/mcp", headers={"authorization": "Bearer wrong"}).status_code == 401


def test_on_stdio_it_acts_as_a_client_and_not_as_the_owner(hearth, tmp_path):
    async def run():
        program, *arguments = [*hearth.command, "mcp", "--scope", "memory"]
        server = mcp.StdioServerParameters(command=program, args=arguments, env=hearth.environment)
        async with mcp.Client(server) as client:
            assert len((await use(client, "list_notes"))["items"]) == 2
            assert "notes:write" in await use(client, "create_note", path="New.md", content="x")
            await use(client, "remember", text="The build needs Node 20.")
            assert "Node 20" in (await use(client, "search_memory", query="build"))["items"][0]["text"]
            hearth.stop()
            assert "hearth up" in await use(client, "list_notes")

    asyncio.run(run())
