"""Recognizes a reply that claims or promises an action. A 3B model cannot tell that of its own reply."""

import re

from hearth_common.text import sentences_of

MAX_BRIEF_CHARACTERS = 200

_CODE_OR_QUOTATION = re.compile(r"```.*?(?:```|\Z)|\"[^\"\n]*\"|“[^”\n]*”|^>[^\n]*", re.DOTALL | re.MULTILINE)
_DONE = (
    "added|appended|saved|stored|created|updated|changed|edited|fixed|removed|deleted|renamed|moved"
    "|corrected|modified|replaced|scheduled|rescheduled|cancell?ed|ticked|marked|committed|set(?! out)"
)
_TO_DO = "add|save|set|schedule|create|update|delete|remove|put|fix|correct"
_ITEM = "reminder|alarm|timer|note|list|file|task|item|to-?do"
_ACTIVE_CLAIMS = [
    r"(?<!shall )(?<!should )(?<!can )(?<!if )\bI(?:['’]ve| have)?"
    rf"(?: just| now| already| also| successfully)* (?:{_DONE}|put|ran|wrote|written|made a note)\b",
    rf"\bI(?:['’]ll| will) (?:also |now )?(?:remind|wake|{_TO_DO})\b",
    r"\byou(?:['’]ll| will) be reminded\b",
    r"^(?:(?:done|ok|okay|sure)\W+)?(?:added|saved|deleted|removed|scheduled|corrected|changed|updated)\b",
    r"\b(?:ich habe|habe ich)\b.{0,200}"
    r"\b(?:hinzugefügt|gespeichert|erstellt|geändert|gelöscht|gesetzt|abgehakt)",
    r"\bich (?:erinnere (?:dich|sie)|werde (?:dich|sie)\b.{0,200}\berinnern)\b|^erledigt\b",
    r"\bhe (?:añadido|agregado|guardado|creado|cambiado|borrado|eliminado|programado|marcado)\b",
    r"\bte (?:lo )?(?:recordaré|avisaré)\b|^(?:hecho|añadido|agregado|guardado)\b",
    r"\bj['’]ai (?:ajouté|enregistré|créé|modifié|supprimé|programmé)|\b(?:te|vous) (?:le )?rappellerai\b",
    r"\b(?:ho (?:aggiunto|salvato|creato|modificato|eliminato|impostato)|ti ricorderò)\b|^c['’]est fait\b",
    r"\b(?:adicionei|salvei|criei|apaguei|agendei)\b",
    r"\b(?:я (?:добавил|сохранил|создал|удалил|изменил)а?|напомню)\b",
    r"已经?(?:[为帮][你您]|[将把].{1,20})?(?:添加|加入|保存|创建|修改|删除|设置|取消)|我会.{0,20}提醒[你您]",
    r"(?:追加|保存|作成|削除|設定)しました",
]
_PASSIVE_CLAIMS = [
    rf"\b(?:{_ITEM})s?\b.{{0,40}}\b(?:is|are|has been|have been) (?:now )?(?:{_DONE})\b",
    rf"\b(?:reminder|alarm|timer)s? (?:{_DONE})\b",
    rf"\b(?:is|are|been) (?:now )?(?:{_DONE}) (?:to|from|on|in) your\b",
    r"\b(?:erinnerung|wecker|notiz|datei)\b.{0,60}\b(?:gesetzt|gestellt|erstellt|gespeichert|gelöscht)\b",
    r"\b(?:recordatorio|alarma|nota|archivo)\b.{0,60}\b(?:programad|cread|guardad|actualizad|eliminad)[oa]\b",
    r"(?:设|改|加|存)好了",
]
_ACTIVE_CLAIM, _PASSIVE_CLAIM = (
    re.compile("|".join(group), re.I) for group in (_ACTIVE_CLAIMS, _PASSIVE_CLAIMS)
)
_FURTHER_PROMISE = re.compile(rf"\bI(?:['’]ll| will) (?:also|now) (?:{_TO_DO})\b", re.I)
_STORED_ITEM = re.compile(
    rf"\b(?:{_ITEM}|remind|calendar|erinner|noti[zs]|datei|record|nota|archivo|fichier|rappel)|\w\.[a-z]{{2,4}}\b"
    r"|提醒|笔记|清单|文件|メモ|файл|замет|напомн",
    re.I,
)


def contains_further_promise(reply: str) -> bool:
    """After a change, "I've added it" is true, but "I'll also add the other" is not."""
    return bool(_FURTHER_PROMISE.search(_CODE_OR_QUOTATION.sub(" ", reply)))


def contains_action_claim(reply: str, *, has_evidence: bool = False, has_run_command: bool = False) -> bool:
    """With `has_evidence`, the model has just read stored items, and the passive voice may describe those.

    In a long reply, "I've added comments" is about the reply itself, so the sentence must name a stored item.
    """
    if has_run_command:  # then "I ran the tests" is true
        reply = reply.replace("I ran ", "")
    is_brief = len(reply) <= MAX_BRIEF_CHARACTERS and "\n" not in reply.strip()
    return any(
        (is_brief or _STORED_ITEM.search(sentence))
        and (
            _ACTIVE_CLAIM.search(sentence)
            or (is_brief and not has_evidence and _PASSIVE_CLAIM.search(sentence))
        )
        for sentence in sentences_of(_CODE_OR_QUOTATION.sub(" ", reply))
    )
