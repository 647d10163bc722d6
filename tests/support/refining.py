"""A scripted `refine` model that is too large to be loaded beside the chat model."""

from tests.support.hearth import wait_for
from tests.support.scripted_ollama import Model, says

LARGE = "large:9b"
SETTINGS = {"refine_model": LARGE, "model_memory_gb": 10.5, "quiet_seconds": 0.5}


def piece_of(request):
    return request["messages"][-1]["content"].rpartition("\n\n---\n")[0]


def polish(request):
    return says(f"{piece_of(request)}\n\nPolished.")


def install(ollama, respond=polish, **details):
    ollama.models[LARGE] = Model(size=10 * 10**9, **details)
    ollama.responders[LARGE] = respond


def refine_calls(ollama):
    return [chat for chat in ollama.chats if chat["model"] == LARGE]


def refine(hearth, path="Garage.md", **fields):
    reply = hearth.http.post("/v1/kb/refine", json={"path": path, "instructions": "Polish it.", **fields})
    assert reply.status_code == 202, reply.text
    return reply.json()["job_id"]


def ended(hearth, job, seconds=30):
    def has_ended():
        state = hearth.http.get(f"/v1/jobs/{job}").json()
        return state.get("status") in ("done", "failed", "cancelled") and state

    return wait_for(has_ended, seconds, 0.05)
