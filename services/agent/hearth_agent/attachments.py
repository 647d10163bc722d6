"""Turns a file into what a model can be given: text, or an image of a modest size."""

import base64
from io import BytesIO
from pathlib import PurePath

from hearth_agent.belongings import Kind
from hearth_agent.paging import first_page
from hearth_agent.session import Session
from hearth_agent.workspace.text_files import decode, shown
from hearth_common.clients import KbClient, ModelClient
from hearth_common.errors import InvalidError
from hearth_common.tasks import in_thread
from hearth_common.wire.agent import AttachedFile
from hearth_common.wire.events import Attachment
from hearth_common.wire.modelmgr import Role

MAX_SIDE_PIXELS = 1536
MAX_PIXELS = 80_000_000
WINDOW_SHARE = 0.25  # for all of a message's attachments
IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif", ".heic")
DOCUMENT_ENDINGS = (".pdf", ".docx", ".doc")

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")


async def content_of(
    name: str, data: bytes, role: Role, models: ModelClient, kb: KbClient
) -> tuple[Kind, str]:
    ending = PurePath(name).suffix.lower()
    if ending in IMAGE_ENDINGS:
        if not (model := await models.role(role)).vision:
            raise InvalidError(f"{name} is an image, and {model.model} cannot see. Use a model with vision.")
        return "image", await in_thread(_as_jpeg, name, data)
    if ending in DOCUMENT_ENDINGS:
        return "text", await kb.convert(name, data)
    return "text", await in_thread(lambda: shown(decode(data, name).text))


async def attach(
    session: Session, files: list[AttachedFile], models: ModelClient, kb: KbClient
) -> list[Attachment]:
    model = await models.role(role := session.transcript.role)
    contents = [await content_of(file.name, file.data, role, models, kb) for file in files]
    room = int((model.context_length or 0) * WINDOW_SHARE / len(files))
    attachments = []
    for file, (kind, content) in zip(files, contents, strict=True):
        number = session.store.belongings.keep(session.id, kind, content)
        text = None if kind == "image" else first_page(content, room, number) or "(It is empty.)"
        attachments.append(Attachment(name=" ".join(file.name.split()), number=number, text=text))
    return attachments


def _as_jpeg(name: str, data: bytes) -> str:
    from PIL import Image, ImageOps

    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InvalidError(f"{name} has over {MAX_PIXELS // 10**6} million pixels. Scale it down.")
            image.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InvalidError(f"{name} is damaged, too large, or not one of: {', '.join(_FORMATS)}.") from error
    flat, saved = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright), BytesIO()
    flat.convert("RGB").save(saved, "JPEG", quality=90)
    return base64.b64encode(saved.getvalue()).decode()
