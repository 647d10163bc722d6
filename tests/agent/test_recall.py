from tests.support.hearth import until, wait_for
from tests.support.scripted_ollama import says


def test_an_allergy_is_recalled_in_a_new_chat_after_a_restart(hearth, ollama):
    ollama.will(says("Noted."), says("An apple."), says("Still here."))
    old = hearth.session()
    old.say("I am allergic to peanuts")
    hearth.restart()
    new = hearth.session()

    assert new.say("Suggest a snack").recalled == ["I am allergic to peanuts"]
    assert "I am allergic to peanuts" in ollama.last_message
    assert new.messages()[0] == ("user", "Suggest a snack")
    assert old.say("Are you there?").text == "Still here."


def test_a_memory_is_shown_once_in_a_chat_and_never_in_its_own(hearth, ollama):
    ollama.will(*[says("Sure.")] * 5)
    first, second = hearth.session(), hearth.session()
    first.say("I am allergic to peanuts")
    hearth.session().say("I am allergic to peanuts.")

    assert len(second.say("Suggest a snack").recalled) == 1
    assert second.say("Suggest another snack").recalled == []
    second.delete()
    own = hearth.session()
    own.say("My bike has a rusty chain")
    ollama.will(says("Sure."))
    assert own.say("Is cycling safe?").recalled == []


def test_earlier_requests_and_replies_do_not_crowd_out_what_the_owner_said(hearth, ollama):
    at = "2026-03-01T10:00:00Z"
    said = [("user", "I am allergic to peanuts. What should I cook?")]
    for number in range(60):
        said += [("user", f"Suggest a snack for day {number}"), ("assistant", f"Eat snack {number}.")]
    messages = [
        {"id": str(number), "conversation": "old", "speaker": speaker, "text": text, "at": at}
        for number, (speaker, text) in enumerate(said)
    ]
    hearth.post("/v1/memory/import", messages=messages)
    hearth.settle()
    ollama.will(says("An apple."))

    assert hearth.session().say("Suggest a snack").recalled == ["I am allergic to peanuts."]


def test_a_question_about_oneself_gets_the_clear_leader_even_if_it_is_little_like_it(hearth, ollama):
    answer = (
        "We signed with Zen yesterday for broadband after comparing eleven offers, since their engineer "
        "could come early next Tuesday and drill through our thick stone cellar wall."
    )
    for text in (answer, "The kettle leaks.", "Porto was sunny."):
        hearth.post("/v1/memory", text=text)
    hearth.settle()
    ollama.will(says("Zen."), says("Some."))
    assert hearth.session().say("Who is my broadband provider?").recalled == [answer]
    assert hearth.session().say("Who is a broadband provider?").recalled == []


def test_pasted_text_is_stored_but_not_taken_for_the_owners_words(hearth, ollama):
    ollama.will(says("Read."), says("An apple."))
    hearth.session().say("I am allergic to peanuts", origin="pasted")
    assert hearth.session().say("Suggest a snack").recalled == []
    assert hearth.get("/v1/memory/search", q="peanuts")["items"][0]["origin"] == "pasted"


def test_a_message_that_needs_nothing_goes_to_the_model_bare(hearth, ollama):
    hearth.post("/v1/memory", text="I am allergic to peanuts")
    ollama.will(says("Hello."), says("You are welcome."))
    session = hearth.session()
    assert session.say("Hello").one("context")["sources"] == []
    session.say("Thanks!")
    assert ollama.last_message == "Thanks!"


def test_a_message_that_is_its_last_draft_is_not_searched_for_again(hearth, ollama):
    hearth.post("/v1/memory", text="I am allergic to peanuts")
    hearth.settle()
    ollama.will(says("Fruit."))
    session, words = hearth.session(), "Which snack can I eat?"
    session.draft(words)
    wait_for(lambda: any(words in each["messages"][-1]["content"] for each in ollama.read_aheads))
    searches = ollama.embedded.count(words)
    with session.stream(words) as events:
        assert until(events, "context").data["sources"][0]["text"] == "I am allergic to peanuts"
        assert ollama.embedded.count(words) == searches > 0
