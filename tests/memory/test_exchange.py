import codecs
import io
import json
import zipfile

import pytest
from httpx_sse import connect_sse

from tests.support.facts import facts, found, tell


def node(name, parent, role, *parts, **fields):
    content = {"content_type": "multimodal_text", "parts": parts}
    message = {
        "id": name,
        "author": {"role": role},
        "create_time": 1772359200.5,
        "content": content,
        **fields,
    }
    return {name: {"id": name, "parent": parent, "message": message}}


CHATGPT = {
    "conversation_id": "one",
    "create_time": 1772359200,
    "current_node": "f",
    "mapping": {"root": {"message": None, "parent": None}}
    | node("a", "root", "user", "Hidden", metadata={"is_visually_hidden_from_conversation": True})
    | node("dropped", "a", "user", "Before an edit")
    | node(
        "c", "a", "user", {"content_type": "image_asset_pointer"}, "I live in Zürich \ud83d", create_time=None
    )
    | node("d", "c", "assistant", "search(Zürich)", recipient="web")
    | node("e", "d", "tool", "A page")
    | node("f", "e", "assistant", {"content_type": "audio_transcription", "text": "A fine city."}),
}
CLAUDE = {
    "uuid": "two",
    "chat_messages": [
        {
            "uuid": "a",
            "sender": "human",
            "created_at": "2026-03-02T10:00:00.1Z",
            "text": "I keep bees",
            "content": [],
        },
        {
            "uuid": "b",
            "sender": "assistant",
            "created_at": "2026-03-02T10:00:01Z",
            "text": "Hmm. Lovely.",
            "content": [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": "Lovely."}],
        },
    ],
}


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, conversations in members.items():
            archive.writestr(f"export/{name.replace('_', '-')}.json", json.dumps(conversations))
    return buffer.getvalue()


def upload(hearth, content):
    with connect_sse(hearth.http, "POST", "/v1/memory/import-file", content=content) as source:
        return [frame.json() for frame in source.iter_sse()]


def test_exports_come_in_zipped_or_not_and_only_once(hearth):
    steps = upload(hearth, zipped(conversations_000=[CHATGPT], conversations_001=[CLAUDE], user={}))
    assert [(step["added"], step["done"]) for step in steps] == [(2, False), (4, False), (4, True)]
    said = [
        (each["speaker"], each["text"][:16], each["at"][:10]) for each in hearth.get("/v1/memory")["items"]
    ]
    assert said[::-1] == [
        ("user", "I live in Zürich", "2026-03-01"),
        ("assistant", "A fine city.", "2026-03-01"),
        ("user", "I keep bees", "2026-03-02"),
        ("assistant", "Lovely.", "2026-03-02"),
    ]
    file = hearth.folder / "Conversations.JSON"
    file.write_bytes(codecs.BOM_UTF8 + json.dumps([CHATGPT, CLAUDE], indent=1).replace("\n", "\r\n").encode())
    output = hearth.run("memory", "import", str(file)).stdout
    assert "4 messages in 2 conversations. New: 0" in output
    assert "hearth memory draw --imported" in output


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "cut off"),
        (b"<html>", "not JSON"),
        (b"[1, 2]", "not an export"),
        (b'{"a": 1}', "not an export"),
        (b"[" * 100_000, "nested"),
        (zipped(user={}), "not an export"),
        (zipped(conversations=[CLAUDE])[:80], "damaged"),
        (
            json.dumps([CLAUDE, {"uuid": "x", "chat_messages": [{}]}]).encode(),
            "Item 2 has a fault at chat_messages.0",
        ),
        (b'[{"format": "hearth-memory", "version": 2}]', "newer Hearth"),
    ],
    ids=range(9),
)
def test_a_bad_file_gets_its_cause(hearth, content, cause):
    assert cause in upload(hearth, content)[-1]["error"]


def test_an_export_of_hearths_own_comes_back_whole(tagger, hearth):
    def contents():
        fields = (
            "kind",
            "text",
            "at",
            "state",
            "category",
            "subcategory",
            "pinned",
            "saved",
            "private",
            "origin",
        )
        entities = [each | {"id": 0} for each in hearth.get("/v1/memory/entities")["items"]]
        return sorted(
            [str(each[name]) for name in fields] for each in hearth.get("/v1/memory")["items"]
        ), entities

    tagger.names = {"Ana": "person"}
    tell(hearth, "I work at Alder", "I work at Birch now", "My sister Ana is a vet", "Remember that I ski")
    tell(hearth, "I work at Alder", private=True)
    hearth.http.patch(
        f"/v1/memory/{hearth.post('/v1/memory', text='Locker 42')['id']}", json={"pinned": True}
    )
    facts(hearth)
    before, export = contents(), hearth.run("memory", "export").stdout.encode()
    hearth.post("/v1/memory/erase", all=True)
    tagger.read.clear()

    assert [upload(hearth, export)[-1]["added"] for _ in range(2)] == [6, 0]
    assert contents() == before
    assert found(hearth, "sister")[0] == "My sister Ana is a vet"
    assert (len(facts(hearth)), tagger.read) == (6, [])
