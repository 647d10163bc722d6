"""A session in a project folder, whose model makes the calls that a test names."""

from tests.support.hearth import Turn
from tests.support.scripted_ollama import calls, says


class Worker:
    def __init__(self, hearth, ollama, folder, **options):
        self.hearth, self.ollama = hearth, ollama
        self.session = hearth.session(working_dir=str(folder), **options)

    def turn(self, *replies, words="Go", **answer):
        """Each request for permission gets `answer`, which allows once unless it says otherwise."""
        self.ollama.will(*replies, says("Done."))
        turn = Turn()
        with self.session.stream(words) as events:
            for event in events:
                turn.append(event)
                if event.name == "permission_required":
                    self.hearth.post(
                        f"/v1/agent/permission/{event.data['request_id']}", **{"allow": True} | answer
                    )
        return turn

    def result(self, tool, /, **arguments):
        return self.turn(calls(tool, **arguments)).one("tool_result")

    def output(self, tool, /, **arguments):
        return self.result(tool, **arguments)["output"]

    def request(self, tool, /, **arguments):
        """The request that the call leads to, if any. It is denied."""
        return next(iter(self.turn(calls(tool, **arguments), allow=False).all("permission_required")), None)

    def undo(self, **body):
        return self.hearth.post(f"{self.session.path}/undo", **body)


def tree(folder):
    """Everything in it, with contents, modes and link targets."""
    return {
        str(path.relative_to(folder)): (
            path.readlink()
            if path.is_symlink()
            else (path.is_file() and path.read_bytes(), path.stat().st_mode)
        )
        for path in folder.rglob("*")
    }
