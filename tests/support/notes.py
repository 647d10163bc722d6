"""Putting notes in a vault, and seeing what is in one."""


def write(vault, files):
    for path, content in files.items():
        file = vault / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())


def snapshot(vault):
    """Every file's bytes and every folder, apart from what Hearth generates."""
    found = {file.relative_to(vault).as_posix(): file for file in vault.rglob("*")}
    return {
        path: file.is_file() and file.read_bytes()
        for path, file in found.items()
        if not path.startswith("_Hearth")
    }


def text_of(file):
    return file.read_bytes().decode() if file.exists() else ""


def refusal(reply):
    return reply.status_code, reply.json()["error"]["message"]
