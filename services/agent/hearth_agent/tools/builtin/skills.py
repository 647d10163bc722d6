from hearth_agent.tools.base import ToolContext, ToolReturn
from hearth_agent.workspace.diffs import unified_diff
from hearth_agent.workspace.text_files import read_text
from hearth_common.disk import write_whole
from hearth_common.errors import NotFoundError
from hearth_common.tasks import in_thread


async def use_skill(context: ToolContext, name: str) -> ToolReturn:
    """Load a skill's instructions."""
    skills, _ = context.dependencies.skills_of(context.session)
    if not (skill := skills.get(name.strip().lower().replace("_", "-").replace(" ", "-"))):
        raise NotFoundError(f"There is no skill {name}. The skills are: {', '.join(skills) or 'none'}.")
    has_files = len(await in_thread(lambda: list(skill.folder.iterdir()))) > 1
    return ToolReturn(f"Its files are in {skill.folder}\n\n" * has_files + skill.body)


async def learn_skill(context: ToolContext, name: str, description: str, procedure: str) -> ToolReturn:
    """Save a procedure as a skill for later chats. description says when to use it."""
    file, text = context.dependencies.skills.new_file(name, description, procedure)
    old = await in_thread(lambda: read_text(file) if file.exists() else "")
    await context.permit(diff := unified_diff(str(file), old, text), file.parent.name)
    async with context.dependencies.history.watching_paths(
        context.session, context.workspace, [str(file), str(file.parent)]
    ):
        await in_thread(file.parent.mkdir, parents=True, exist_ok=True)
        await in_thread(write_whole, file, text.encode())
    return ToolReturn(f"Saved the skill {file.parent.name}.", diff=diff)
