"""The settings that the owner can change from a page. They are saved for the next start."""

import json
from typing import Any, get_args

from fastapi import APIRouter
from pydantic import ValidationError

from hearth_common.disk import write_whole, writing_to
from hearth_common.errors import ConflictError, InvalidError
from hearth_common.settings import SAVED_FILE, Adjustable, Settings, from_environment, saved_settings
from hearth_common.wire.base import Page
from hearth_common.wire.gateway import NewValue, Setting


def settings_routes(running: Settings) -> APIRouter:
    router = APIRouter(prefix="/v1/settings", tags=["gateway"])
    fixed, file = from_environment().model_fields_set, running.home / SAVED_FILE

    def describe(name: Adjustable, saved: dict[str, Any]) -> Setting:
        default, value = Settings.model_fields[name].default, running.model_dump(mode="json")[name]
        return Setting(
            name=name,
            value=value if name in fixed else saved.get(name, default),
            running=value,
            default=default,
            fixed=name in fixed,
        )

    @router.get("")
    async def list_settings() -> Page[Setting]:
        saved = saved_settings(running.home)
        return Page(items=[describe(name, saved) for name in get_args(Adjustable)])

    @router.put("/{name}")
    async def change_setting(name: Adjustable, new: NewValue) -> Setting:
        """Takes effect at the next start."""
        if name in fixed:
            raise ConflictError(f"HEARTH_{name.upper()} is set in the environment or .env. Change it there.")
        saved = {each: value for each, value in saved_settings(running.home).items() if each != name}
        if new.value not in (None, ""):
            try:
                Settings.__pydantic_validator__.validate_assignment(
                    trial := running.model_copy(), name, new.value
                )
            except ValidationError as error:
                raise InvalidError(f"{error.errors()[0]['msg']}.") from error
            saved[name] = trial.model_dump(mode="json")[name]
        with writing_to(file):
            write_whole(file, json.dumps(saved, indent=2).encode())
        return describe(name, saved)

    return router
