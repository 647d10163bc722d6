import pytest

from hearth_agent.policies.guided.schedule_intent import requested


@pytest.mark.parametrize(
    ("message", "prompt", "when", "reminder"),
    [
        ("Remind me in 2 minutes to stretch.", "stretch", "in 2 minutes", True),
        ("can you remind me to buy 2 eggs tomorrow at 6pm?", "buy 2 eggs", "tomorrow at 6pm", True),
        ("Remind me tomorrow to call Mum at 5pm", "call Mum", "tomorrow at 5pm", True),
        ("Remind me at 9am to book the table for Friday", "book the table for Friday", "at 9am", True),
        ("In 10 minutes, remind me about the oven", "the oven", "In 10 minutes", True),
        ("remind me to water the plants", "water the plants", "", True),
        ("Remind me at 9am to take pills every day", "take pills", "at 9am every day", True),
        ("Remind me to call Bob at 5pm about the invoice", "call Bob about the invoice", "at 5pm", True),
        ("Remind me to read chapter 14 tomorrow", "read chapter 14", "tomorrow", True),
        ("Remind me to enjoy the sun at 3pm", "enjoy the sun", "at 3pm", True),
        ("Remind me at 5pm EST to call Bob", "call Bob", "at 5pm EST", True),
        ("Remind me to call Bob at 5pm GMT+2", "call Bob", "at 5pm GMT+2", True),
        ("Remind me to call Bob at 5pm utc+5:30", "call Bob", "at 5pm utc+5:30", True),
        ("Remind me to stretch before 5pm", "stretch", "before 5pm", True),
        ("Remind me at 3pm Pacific to call Bob", "call Bob", "at 3pm Pacific", True),
        ("Remind me at the end of the month to pay", "pay", "at the end of the month", True),
        ("Remind me daily at 8am to take pills for 10 days", "take pills", "daily at 8am for 10 days", True),
        ("Remind me daily at 8am to walk for 30 minutes", "walk for 30 minutes", "daily at 8am", True),
        ("Remind me tomorrow to book a room for 3 days", "book a room for 3 days", "tomorrow", True),
        ("Remind me tomorrow to buy milk and eggs at 5pm", "buy milk and eggs", "tomorrow at 5pm", True),
        ("Remind me daily at 8am and 8pm to stretch", "stretch", "daily at 8am and 8pm", True),
        ("Remind me about the dentist tomorrow morning", "the dentist", "tomorrow morning", True),
        ("Set a timer for 5 minutes", "Your timer for 5 minutes is up", "in 5 minutes", True),
        ("Every weekday at 8am, summarise my notes", "summarise my notes", "Every weekday at 8am", None),
        ("Check the disk space every 2h", "Check the disk space", "every 2h", None),
    ],
)
def test_a_request_for_later_is_read_from_the_message(message, prompt, when, reminder):
    (arguments,) = requested(message)
    assert (arguments["prompt"], arguments["when"], arguments.get("reminder")) == (prompt, when, reminder)


@pytest.mark.parametrize(
    "message",
    [
        "Remind me what we said on Monday",
        "Remind me of my locker number",
        "Remind me about what I did on Monday",
        "Every morning at 7 I go running",
        "Give me a routine to do every morning",
        "Tell me what I should eat every day",
        "Write a cron expression that runs every 5 minutes",
        "Update the cron job to run daily at 3am",
        "Weekly update: shipped the login page",
        "Remind me again, is the party on Friday at 7pm?",
        "Remind me about the meeting we had on Monday",
        "Can you remind me of the name of the restaurant we booked on Friday at 8pm?",
        "Remind me about Black Friday",
        "Remind me about the meeting on Friday",
        "Check my spelling: I run every day at 6am",
        "Check this sentence, the shop opens every day at 6am",
        "Remind me tomorrow at 9am to pay rent and at 5pm to call Ana",
        "Remind me to pay rent tomorrow at 9am and call Ana on Friday at 5pm",
        "Schedule C is due on 15 April",
        "How do I run a script every 2 hours?",
    ],
)
def test_other_messages_are_left_to_the_model(message):
    assert requested(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "Remind me tomorrow at 9am to pay rent and Friday at 5pm to call Ana",
        "Remind me to pay rent tomorrow at 9am, and to call Ana Friday at 5pm",
        "Remind me tomorrow at 9am to pay rent. Also remind me Friday at 5pm to call Ana.",
    ],
)
def test_each_reminder_in_a_message_is_extracted(message: str) -> None:
    assert requested(message) == [
        {"prompt": "pay rent", "when": "tomorrow at 9am", "reminder": True},
        {"prompt": "call Ana", "when": "Friday at 5pm", "reminder": True},
    ]
