"""What Hearth says aloud of its own accord, and the words that it acts on by itself."""

BLOCK_SHOWN = "That part is on the screen."
TEXT_SHOWN = "the text shown"
LINK_SHOWN = "the link shown"

PERMISSION = "I need your permission to {action}. Please answer on the screen."
DANGEROUS = "Careful: it could do harm."
ON_SCREEN = "Please answer on the screen."
FAILED = "Something went wrong. The details are on the screen."
ACTIONS = {
    "bash": "run a command",
    "read": "read a file",
    "write": "write a file",
    "edit": "change a file",
    "web_fetch": "open a web page",
    "edit_note": "change a note",
    "set_reminder": "set a reminder",
    "reschedule_task": "move a reminder or task",
}
OTHER_ACTION = "use a tool"

STOPS = ("stop", "stop it", "stop talking", "be quiet", "cancel", "never mind", "enough", "that's enough")
AROUND_A_STOP = {"ok", "okay", "please", "no", "now", "oh", "hey", "hearth"}

# A sentence that ends in one of these is not over, so a longer pause is waited out.
UNFINISHED = {"a", "an", "the", "and", "but", "or", "because", "my", "your", "um", "uh"}
