"""Reminders and scheduled tasks. The model passes a phrase, an ISO time or cron, and code resolves it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from hearth_agent.prompts import PROMPTS
from hearth_agent.schedules.errors import QuestionError, UnknownTimeError
from hearth_agent.schedules.store import Schedules, Stored
from hearth_agent.schedules.timing import spelled
from hearth_agent.tools.base import INVALID_ARGUMENTS, ToolContext, ToolReturn
from hearth_common.errors import InvalidError
from hearth_common.search.keywords import terms_of
from hearth_common.text import clip
from hearth_common.wire.schedules import NewSchedule, Schedule, ScheduleChange, When

NEXT_RUN_COUNT = 3
SNOOZABLE_COUNT = 20
MAX_RELATED = 2
RELATED_TOKENS = 60
ISO_OR_CRON = {
    "type": "string",
    "pattern": "^([0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}|[0-9*,/-]{1,20}( [0-9*,/-]{1,20}){4})$",
}


async def set_reminder(context: ToolContext, text: str, when: str) -> ToolReturn:
    """Set a reminder, alarm or timer. when is in English, like "in 2 hours" or "every Monday 8:30"."""
    return await schedule_task(context, text, when, reminder=True)


async def schedule_task(context: ToolContext, prompt: str, when: str, reminder: bool = False) -> ToolReturn:
    """Do a task later or repeatedly. With reminder=true, only remind. when is in English, ISO or cron."""
    schedules, working_directory = context.dependencies.schedules, context.transcript.started.working_dir
    if context.transcript.origin == "scheduled":
        raise InvalidError(PROMPTS.already_scheduled)
    if not prompt.strip():
        raise InvalidError("The text is empty. Say what it is about.", code=INVALID_ARGUMENTS)
    with _validate_time(schedules, when):
        times = schedules.preview(When(when=when))
    if not reminder:
        await context.permit(f"{prompt}\n\nIt would run {times.meaning}.", "schedules")
    request = NewSchedule(prompt=prompt, when=when, reminder=reminder, working_dir=working_directory)
    return _confirm_schedule(schedules.create(request), schedules)


async def list_schedules(context: ToolContext) -> ToolReturn:
    """List the reminders and scheduled tasks."""
    return ToolReturn(listed(context.dependencies.schedules))


async def reschedule_task(context: ToolContext, which: str, when: str) -> ToolReturn:
    """Move or snooze a reminder. which is its id or some of its words."""
    schedules = context.dependencies.schedules
    matches = _find_schedules(schedules, which)
    if not matches and (text := _find_delivered_reminder(context, which)):
        return await set_reminder(context, text, when)
    schedule = _require_one(matches, schedules, which)
    with _validate_time(schedules, when):
        times = schedules.preview(When(when=when))
    # Moving one reminder loses nothing. A task acts unattended, and a series would be replaced.
    is_unattended = context.transcript.has_untrusted_content or context.transcript.origin == "scheduled"
    if is_unattended or schedule.timing.repeats or not schedule.reminder:
        await context.permit(f"Move {_line(schedule, schedules)}\nto run {times.meaning}", "schedules")
    change = ScheduleChange(when=when, start=datetime.now(schedules.zone()))
    return _confirm_schedule(schedules.change(schedule.id, change), schedules)


async def unschedule_task(context: ToolContext, which: str) -> ToolReturn:
    """Cancel a reminder or scheduled task. which is its id or some of its words."""
    schedules = context.dependencies.schedules
    schedule = _require_one(_find_schedules(schedules, which), schedules, which)
    await context.permit(f"Delete {_line(schedule, schedules)}", "schedules")
    return ToolReturn(f"Deleted “{schedules.delete(schedule.id).prompt}”.", has_changed=True)


@contextmanager
def _validate_time(schedules: Schedules, when: str) -> Iterator[None]:
    """Turn a phrase that the grammar does not know into a request for an ISO time or cron."""
    if not when.strip():
        raise QuestionError("When?")
    try:
        yield
    except UnknownTimeError as error:
        now = f"{datetime.now(schedules.zone()):%A %Y-%m-%dT%H:%M}"
        raise InvalidError(PROMPTS.unknown_time.format(when=when, now=now), code=INVALID_ARGUMENTS) from error


def _confirm_schedule(schedule: Schedule, schedules: Schedules) -> ToolReturn:
    next_runs = [spelled(run, schedules.zone()) for run in schedule.next_runs[:NEXT_RUN_COUNT]]
    suffix = f" Next: {'; '.join(next_runs)}." if len(next_runs) > 1 else ""
    prefix = "I will remind you" if schedule.reminder else "Scheduled"
    return ToolReturn(f"{prefix} {schedule.meaning}: “{schedule.prompt}”.{suffix}", has_changed=True)


def _has_terms(text: str, query: str) -> bool:
    terms = set(terms_of(query)) - {"reminder", "schedule"}
    return bool(terms) and terms <= set(terms_of(text))


def _find_schedules(schedules: Schedules, which: str) -> list[Stored]:
    stored = schedules.stored()
    by_id = [schedule for schedule in stored if schedule.id in terms_of(which)]
    return by_id or [schedule for schedule in stored if _has_terms(schedule.prompt, which)]


def _find_delivered_reminder(context: ToolContext, which: str) -> str | None:
    """Return the text of the latest matching reminder in the inbox, where one is once it has fired."""
    items = context.dependencies.inbox.recent(None, None, SNOOZABLE_COUNT)
    return next(
        (item.title for item in items if item.kind == "reminder" and _has_terms(item.title, which)), None
    )


def _require_one(matches: list[Stored], schedules: Schedules, which: str) -> Stored:
    if len(matches) != 1:
        prefix = "Several match" if matches else "None matches"
        raise InvalidError(f"{prefix} “{which}”.\n\n{listed(schedules)}")
    return matches[0]


def describe_related(schedules: Schedules, message: str) -> dict[str, str]:
    """Return descriptions, by id, of the next schedules that have half of their terms in `message`."""
    message_terms = set(terms_of(message))
    related = [
        schedule
        for schedule in schedules.stored()
        if schedule.due
        and 0 < len(terms := terms_of(schedule.prompt)) <= 2 * len(message_terms.intersection(terms))
    ]
    return {
        schedule.id: clip(_line(schedule, schedules), RELATED_TOKENS) for schedule in related[:MAX_RELATED]
    }


def listed(schedules: Schedules) -> str:
    lines = [f"- {_line(each, schedules)}" for each in schedules.stored() if each.due]
    return "\n".join(lines) or "Nothing is scheduled."


def _line(schedule: Stored, schedules: Schedules) -> str:
    timing, state = schedule.timing, ", paused" if schedule.paused else ""
    if timing.repeats and schedule.due and not schedule.paused:
        state = f", next on {spelled(schedule.due, schedules.zone(schedule.timezone))}"
    return f"({schedule.id}) “{' '.join(schedule.prompt.split())}”: {timing.meaning}{state}"
