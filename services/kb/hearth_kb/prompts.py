from hearth_common.prompts import load_prompts

PROMPTS: dict[str, str] = load_prompts("notes.toml")
