"""Selects a model's turn policy from the setting, its profile or its metadata, in that order."""

from typing import Literal

from hearth_common.wire.modelmgr import ModelPolicy, ModelProfile, PolicyName, ProbeScore
from hearth_modelmgr.ollama import ModelDetails

MIN_NATIVE_PARAMETERS = 4e9


def select_policy(
    setting: PolicyName | Literal["auto"], profile: ModelProfile | None, details: ModelDetails
) -> ModelPolicy:
    if setting != "auto":
        description = "forced by HEARTH_TURN_POLICY"
        if profile and profile.measurable:
            description += f", which overrides the measured {profile.policy} ({_format_scores(profile)})"
        elif profile:
            description += ", and the model cannot be measured"
        return ModelPolicy(name=setting, source="forced", description=description, profile=profile)
    if profile is None:
        name = _select_provisional_policy(details)
        return ModelPolicy(name=name, source="provisional", description="provisional, not measured yet")
    if not profile.measurable:
        description = "cannot be measured, since its output ignores a JSON schema"
        return ModelPolicy(name="native", source="unmeasurable", description=description, profile=profile)
    description = f"measured ({_format_scores(profile)})"
    return ModelPolicy(name=profile.policy, source="measured", description=description, profile=profile)


def _select_provisional_policy(details: ModelDetails) -> PolicyName:
    if details.is_small:
        return "guided"
    if 0 < details.parameter_count < MIN_NATIVE_PARAMETERS or "tools" not in details.capabilities:
        return "constrained"
    return "native"


def _format_scores(profile: ModelProfile) -> str:
    scores: dict[str, ProbeScore | None] = {
        "native calls": profile.native,
        "constrained choices": profile.constrained,
    }
    return ", ".join(f"{label} {score.passed}/{score.attempted}" for label, score in scores.items() if score)
