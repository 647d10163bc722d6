"""A stand-in for macOS's `say` that takes the same options, and speaks a second of silence."""

import sys

_PROGRAM = f"""#!{sys.executable}
import sys, wave
if "Nobody" in sys.argv:
    sys.exit("Voice `Nobody' not found.")
text = sys.stdin.read()
open("told", "w").write(repr(sys.argv[1:3]) + text)
with wave.open(sys.argv[sys.argv.index("-o") + 1], "wb") as file:
    file.setparams((1, 2, 22050, 0, "NONE", ""))
    file.writeframes(bytes(44100))
"""


def install_say(folder):
    (folder / "say").write_text(_PROGRAM)
    (folder / "say").chmod(0o700)
