"""A notification on the desktop, by each system's own program. Its words are only ever passed as data."""

import asyncio
import html
import os
import platform
import subprocess

MAX_CHARACTERS = 240
PATIENCE_SECONDS = 10

_APPLESCRIPT = "on run {heading, body}\ndisplay notification body with title heading\nend run"
_POWERSHELL = """
$t = [Windows.UI.Notifications.ToastNotificationManager,Windows.UI.Notifications,ContentType=WindowsRuntime]
$toast = $t::GetTemplateContent('ToastText02')
$lines = $toast.GetElementsByTagName('text')
$lines.Item(0).InnerText = $env:HEARTH_HEADING
$lines.Item(1).InnerText = $env:HEARTH_BODY
$program = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe'
$t::CreateToastNotifier($program).Show($toast)
"""


async def notify(heading: str, body: str) -> bool:
    """False if it could not be shown."""
    body = body[:MAX_CHARACTERS].replace("\0", "")
    command = {
        "Darwin": ["osascript", "-e", _APPLESCRIPT, heading, body],
        "Windows": ["powershell", "-NoProfile", "-Command", _POWERSHELL],
    }.get(
        platform.system(), ["notify-send", "--app-name=Hearth", "--", heading, html.escape(body, quote=False)]
    )
    variables = os.environ | {"HEARTH_HEADING": heading, "HEARTH_BODY": body}
    try:
        await asyncio.to_thread(
            subprocess.run, command, env=variables, capture_output=True, check=True, timeout=PATIENCE_SECONDS
        )
    except OSError, subprocess.SubprocessError:
        return False
    return True
