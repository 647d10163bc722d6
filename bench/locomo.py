"""LoCoMo's conversations, as messages to import."""

import json
import re
from datetime import datetime
from pathlib import Path


def locomo_messages(file: Path) -> list[dict]:
    conversation = json.loads(file.read_text(encoding="utf-8"))
    conversation = conversation.get("conversation", conversation)
    messages = []
    for name in filter(re.compile(r"session_\d+").fullmatch, conversation):
        at = datetime.strptime(f"{conversation[f'{name}_date_time']} Z", "%I:%M %p on %d %B, %Y %z")
        for turn in conversation[name]:
            speaker = "user" if turn["speaker"] == conversation["speaker_a"] else "assistant"
            fields = {"id": turn["dia_id"], "speaker": speaker, "text": turn["text"], "at": at.isoformat()}
            messages.append({"conversation": f"{file.stem} {name}", **fields})
    return messages
