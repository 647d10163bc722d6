"""Loads `prompts.toml`."""

from dataclasses import dataclass

from hearth_common.prompts import load_prompts


@dataclass(frozen=True)
class Prompts:
    system: str
    owner_access: str
    client_access: str
    clock: str
    memory: str
    outdated: str
    pinned: str
    from_note: str
    workspace: str
    git_state: str
    last_commit: str
    reminder: str
    failed_before: str
    news: str
    user_label: str
    summarise: str
    recap: str
    recap_reply: str
    use_tool: str
    further_tool: str
    further_tools: str
    actions: str
    action_examples: list[list[str]]
    action_result: str
    take_action: str
    reply_in_words: str
    continue_request: str
    question_topic: str
    test_or_code: str
    fix_code: str
    report_outcome: str
    open_tasks: str
    claims_an_action: str
    claims_a_change: str
    claims_all_done: str
    do_it_now: str
    fix_again: str
    nothing_changed: str
    partly_done: str
    only_done: str
    check_failed: str
    nothing_found: str
    repeated: str
    failed_again: str
    unknown_time: str
    budget: str
    read_a_part: str
    read_before_replacing: str
    no_room: str
    denied: str
    more_output: str
    earlier_output: str
    more_lines: str
    trimmed: str
    attached: str
    image: str
    agents_md: str
    skill: str
    answer_plainly: str
    recipe: str
    next_step: str
    try_again: str
    answer_now: str
    not_asked: str
    not_done: str
    architect: str
    task_request: str
    task_done: str
    task_begun: str
    task_pivot: str
    task_worked: str
    task_failed: str
    plan_done: str
    plan_stopped: str
    already_scheduled: str
    write_up: str


PROMPTS = Prompts(**load_prompts("chat.toml"))
