"""A short file tree and the git state of a working directory, for the prompt."""

from hearth_agent.prompts import PROMPTS
from hearth_agent.shell.repository import read_git_state
from hearth_agent.workspace.boundaries import Workspace
from hearth_agent.workspace.walking import list_paths
from hearth_common.text import clip, count_tokens

TREE_TOKENS = 120
NAME_TOKENS = 30
COMMIT_TOKENS = 40
MAX_SCANNED_FILES = 500


def summarize_workspace(workspace: Workspace) -> str:
    paths = [clip(path, NAME_TOKENS) for path in list_paths(workspace, MAX_SCANNED_FILES)]
    names = paths
    if count_tokens(", ".join(paths)) > TREE_TOKENS:
        directories = dict.fromkeys(f"{path.partition('/')[0]}/" for path in paths if "/" in path)
        names = [*directories, *paths]
    listed: list[str] = []
    for name in names:
        if count_tokens(", ".join([*listed, name])) > TREE_TOKENS:
            listed.append("…")
            break
        listed.append(name)
    lines = [PROMPTS.workspace.format(files=", ".join(listed) or "none")]
    if state := read_git_state(workspace.root):
        changed = clip(", ".join(state.changed_paths), NAME_TOKENS) or "none"
        lines.append(PROMPTS.git_state.format(branch=clip(state.branch, NAME_TOKENS), changed=changed))
        if state.last_commit:
            lines.append(PROMPTS.last_commit.format(commit=clip(state.last_commit, COMMIT_TOKENS)))
    return "\n".join(lines)
