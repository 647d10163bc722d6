import os
import shutil
from urllib.parse import quote

from tests.support.hearth import wait_for
from tests.support.notes import write
from tests.support.scripted_ollama import Model


def found(hearth, query, **options):
    return [
        (item["path"], item["section_id"])
        for item in hearth.get("/v1/kb/search", q=query, **options)["items"]
    ]


def paths(hearth, query, **options):
    return {path for path, _ in found(hearth, query, **options)}


def test_search_finds_sections_by_words_and_by_meaning(hearth, vault):
    assert hearth.get("/v1/kb/status") == {
        "total": 2,
        "pending": 0,
        "problem": None,
        "unread": 0,
        "notices": [],
    }
    assert found(hearth, "rye")[0] == ("Kitchen/Sourdough.md", "starter")
    assert hearth.get("/v1/kb/search", q="cycling", limit=1)["items"] == [
        {
            "path": "Garage.md",
            "section_id": "bicycle",
            "heading": "Bicycle",
            "summary": "Oil the chain every 300 km.",
            "tokens": 15,
            "private": False,
            "url": f"obsidian://open?path={quote(f'{vault}/Garage.md#Bicycle', safe='')}",
        }
    ]


def test_an_outline_nests_and_adds_up(hearth):
    outline = hearth.get("/v1/kb/outline", path="Kitchen/Sourdough.md")
    _, _, baking = outline["sections"]
    assert [section["heading"] for section in outline["sections"]] == ["Sourdough", "Starter", "Baking"]
    assert baking["tokens"] > baking["children"][0]["tokens"] > 0
    assert outline["tokens"] == sum(section["tokens"] for section in outline["sections"])


def test_a_section_is_found_by_a_near_name_unless_that_is_ambiguous(hearth, vault):
    section = hearth.get("/v1/kb/section", path="sourdough", id="## STEAM")
    assert (section["path"], section["content"]) == (
        "Kitchen/Sourdough.md",
        "## Steam\nPut a tray of water under it.\n",
    )

    (vault / "SOURDOUGH.MD").write_text("Another")
    wait_for(lambda: "SOURDOUGH.MD" in paths(hearth, "another"))
    refused = hearth.http.get("/v1/kb/section", params={"path": "sourdough", "id": "steam"})
    assert "Kitchen/Sourdough.md, SOURDOUGH.MD" in refused.json()["error"]["message"]


def test_edits_renames_and_deletions_are_picked_up(hearth, vault, ollama):
    ollama.embedded.clear()
    note = vault / "Kitchen/Sourdough.md"
    note.write_text(note.read_text() + "# Storing\nIn linen.\n")
    wait_for(lambda: ("Kitchen/Sourdough.md", "storing") in found(hearth, "linen"))
    (vault / "Kitchen").rename(vault / "Küche")
    (vault / "Garage.md").unlink()
    wait_for(lambda: paths(hearth, "linen chain") == {"Küche/Sourdough.md"})
    hearth.settle()
    assert [text for text in ollama.embedded if "Sourdough >" in text] == ["Sourdough > Storing\nIn linen."]


def test_files_are_read_as_people_save_them_and_never_changed(unstarted, vault):
    files = {
        "Windows.md": "\ufeff---\r\nbad: [yaml\r\n---\r\n# Café\r\nQuokka\r\n".encode(),
        "Empty.md": b"",
        "Latin.md": "# Café".encode("latin-1"),
    }
    for name, content in files.items():
        (vault / name).write_bytes(content)
    unstarted.start().settle()

    assert found(unstarted, "quokka")[0] == ("Windows.md", "café")
    assert [s["id"] for s in unstarted.get("/v1/kb/outline", path="Windows.md")["sections"]] == ["café"]
    assert "Latin.md is not UTF-8" in unstarted.get("/v1/kb/status")["problem"]
    assert {name: (vault / name).read_bytes() for name in files} == files


def test_nothing_outside_the_vault_or_hidden_in_it_is_indexed_or_read(unstarted, vault):
    outside = vault.parent / "Secret.md"
    (vault / ".trash").mkdir()
    for file in (outside, vault / ".trash/Old.md", vault / "data.txt"):
        file.write_text("Xylophone")
    (vault / "Link.md").symlink_to(outside)
    (vault / "Up").symlink_to(vault.parent)
    unstarted.start().settle()

    assert paths(unstarted, "xylophone") <= {"Garage.md", "Kitchen/Sourdough.md"}
    for path in (
        "../Secret.md",
        str(outside),
        "Link.md",
        "Up/Secret.md",
        ".trash/Old.md",
        "data.txt",
        "a\0.md",
    ):
        assert unstarted.http.get("/v1/kb/section", params={"path": path, "id": "intro"}).status_code == 404


def test_a_vault_that_is_not_there_is_named_not_created_and_found_later(unstarted, vault):
    elsewhere = vault.rename(vault.with_name("unplugged"))
    unstarted.start()
    assert f"{vault} is not a folder" in wait_for(lambda: unstarted.get("/v1/kb/status")["problem"])
    assert not vault.exists()
    elsewhere.rename(vault)
    wait_for(lambda: "Garage.md" in paths(unstarted, "chain"))


def test_each_way_that_editors_save_is_picked_up_within_two_seconds(hearth, vault):
    note = vault / "Garage.md"

    def in_place(text):
        note.write_text(text)

    def by_rename(text):
        (vault / ".Garage.md.tmp").write_text(text)
        (vault / ".Garage.md.tmp").replace(note)

    def with_backup(text):
        note.rename(vault / "Garage.md~")
        note.write_text(text)
        (vault / "Garage.md~").unlink()

    def keeping_size_and_time(text):
        before = note.stat()
        note.write_text(text)
        os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))

    for number, save in enumerate((in_place, by_rename, with_backup, keeping_size_and_time)):
        save(word := f"word{number}")
        wait_for(lambda: paths(hearth, word, mode="keywords") == {"Garage.md"}, 2)
    (vault / ".trash").mkdir()
    (vault / "Kitchen").rename(vault / ".trash/Kitchen")
    wait_for(lambda: hearth.get("/v1/kb/status")["total"] == 1, 2)


def test_a_vault_that_is_replaced_by_a_copy_is_still_watched(hearth, vault):
    shutil.copytree(vault.rename(vault.with_name("old")), vault)
    write(vault, {"One.md": "Quokka"})
    wait_for(lambda: "One.md" in paths(hearth, "quokka"))
    write(vault, {"Two.md": "Wombat"})
    wait_for(lambda: "Two.md" in paths(hearth, "wombat"), 2)


def test_keywords_work_in_any_script(unstarted, vault):
    texts = {
        "東京": "来週は東京都で会議があります。",
        "猫": "我家有一只黑猫",
        "红烧肉怎么做": "这是红烧肉的做法",
        "회의": "내일 회의가 있습니다",
        "ข้าว": "ฉันชอบกินข้าวผัด",
        "किताब": "यह किताब अच्छी है",
        "ЕЛКА": "Новогодняя ёлка",
        "καλημερα": "Καλημέρα κόσμε",
        "كتاب": "هذا كِتَاب جديد",
        "strasse cafe": "Die Straße zum Cafe\u0301",
        "abc123": "型番はＡＢＣ１２３です",
    }
    write(vault, {f"{number}.md": text for number, text in enumerate(texts.values())})
    write(vault, {"Decoy.md": "कातिब 京東"})
    unstarted.start().settle()
    for number, query in enumerate(texts):
        assert paths(unstarted, query, mode="keywords") == {f"{number}.md"}, query


def test_search_narrows_by_tag_and_folder_however_many_others_match_better(unstarted, vault):
    write(vault, {f"Rides/{number}.md": f"Cycling {number}" for number in range(120)})
    write(
        vault,
        {
            "Kitchen/Deep/Van.md": "Room for a bike, two tents and a stove. #Gear/Big",
            "Kitchenette.md": "Bike",
        },
    )
    unstarted.start().settle()
    for only in ({"tag": "#gear"}, {"tag": ["GEAR/big", "gear"]}, {"folder": "kitchen/"}):
        assert paths(unstarted, "cycling", **only) == {"Kitchen/Deep/Van.md"}, only
    assert paths(unstarted, "cycling", tag="gea") == set()


def test_aliases_and_properties_are_searched_and_comments_are_not(unstarted, vault):
    write(vault, {"Ana.md": "---\naliases: [Nita]\ncity: Oporto\n---\nMy sister. %% owes me money %% ^sis\n"})
    unstarted.start().settle()
    assert (
        paths(unstarted, "nita", mode="keywords") == paths(unstarted, "oporto", mode="keywords") == {"Ana.md"}
    )
    assert paths(unstarted, "money", mode="keywords") == set()
    assert unstarted.get("/v1/kb/search", q="sister")["items"][0]["summary"] == "My sister."


def test_near_misses_resolve_but_another_number_is_never_guessed(unstarted, vault):
    write(vault, {"Cafe\u0301.md": "From a Mac"})
    write(vault, {"Daily/2026-03-05.md": "---\nalias: Launch day\n---\nWent well."})
    unstarted.start().settle()
    for path, section in [
        ("Sourdogh", "Bakng"),
        ("[[sourdough]]", "Sourdough > Baking"),
        ("Food/sourdough.txt", "baking"),
    ]:
        assert unstarted.get("/v1/kb/section", path=path, id=section)["id"] == "baking"
    assert unstarted.get("/v1/kb/outline", path="launch day")["path"] == "Daily/2026-03-05.md"
    assert unstarted.get("/v1/kb/notes/Café.md")["content"] == "From a Mac"
    missing = unstarted.http.get("/v1/kb/outline", params={"path": "2026-03-06"})
    assert missing.status_code == 404
    assert "Use one of: Daily/2026-03-05.md" in missing.text


def test_a_note_has_its_properties_links_backlinks_and_embeds(unstarted, vault):
    trip = "---\nTags: Travel, plans\nwith: '[[Ana]]'\n---\n"
    trip += "![[Ana#^phone]]\n![[map.png]] [[Nowhere]] `[[Garage]]`\n"
    write(
        vault,
        {"Trip.md": trip, "Ana.md": "Sister.\n\nCall 555. ^phone\n\n![[Ana]]", "img/map.png": b"\x89PNG"},
    )
    unstarted.start().settle()

    note = unstarted.get("/v1/kb/notes/Trip.md")
    assert (note["content"], note["tags"], note["properties"]["with"]) == (
        trip,
        ["Travel", "plans"],
        "[[Ana]]",
    )
    assert [link["path"] for link in note["links"]] == ["Ana.md", "Ana.md", "img/map.png", None]
    assert unstarted.get("/v1/kb/backlinks", path="Ana")["items"] == [{"path": "Trip.md"}]
    assert unstarted.get("/v1/kb/notes/Garage.md")["backlinks"] == []
    assert unstarted.get("/v1/kb/section", path="Ana", id="^phone")["content"] == "Call 555. ^phone"
    reading = unstarted.get("/v1/kb/section", path="Trip", id="intro", reading=True)["content"]
    assert reading.startswith("Call 555.\n![[map.png]]")
    assert (
        unstarted.get("/v1/kb/section", path="Ana", id="intro", reading=True)["content"].count("Sister") == 2
    )
    assert [item["path"] for item in unstarted.get("/v1/kb/notes", tag="travel")["items"]] == ["Trip.md"]
    assert {"tag": "cooking", "notes": 1} in unstarted.get("/v1/kb/tags")["items"]
    image = unstarted.http.get("/v1/kb/attachments/img/map.png")
    assert (image.content, image.headers["content-disposition"][:10]) == (b"\x89PNG", "attachment")


def test_a_vault_in_another_language_is_offered_an_embedder_for_it(unstarted, vault, ollama):
    ollama.models["all-minilm:latest"] = Model(capabilities=("embedding",))
    unstarted.restart(embed_model="ollama:all-minilm").settle()
    assert unstarted.get("/v1/kb/status")["notices"] == []
    write(vault, {"Brot.md": "Am Wochenende backe ich immer ein Brot mit viel Roggen. " * 5})
    assert "multilingual" in wait_for(lambda: unstarted.get("/v1/kb/status")["notices"])[0]
    assert unstarted.restart(embed_model="ollama:embed").get("/v1/kb/status")["notices"] == []
