"""Search quality on the Obsidian Help vault, then speed in large vaults and on one long note."""

import argparse
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from bench.vault import quality, scale
from bench.vault.synthetic import Writer
from tests.support.hearth import Hearth
from tests.support.scripted_ollama import ScriptedOllama

MAX_EMBEDDED = 6000


@contextmanager
def empty_hearth():
    """With the real embedder and a scripted chat model."""
    with tempfile.TemporaryDirectory() as scratch, ScriptedOllama() as ollama:
        vault = Path(scratch) / "vault"
        vault.mkdir()
        with Hearth(
            Path(scratch), ollama_url=ollama.url, chat_model="test:1b", turn_policy="native", vault=vault
        ) as hearth:
            yield hearth, ollama, vault
        print()


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.vault", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with the Obsidian Help vault in vault/")
    parser.add_argument("--sets", nargs="*", default=["tune", "held-out"], help="of the questions")
    parser.add_argument("--notes", nargs="*", type=int, default=[6000, 60_000], help="sizes of vault")
    parser.add_argument("--long", nargs="*", type=int, default=[5], help="sizes of one note, in MB")
    parser.add_argument(
        "--embed-up-to", type=int, default=MAX_EMBEDDED, help="larger vaults get random vectors"
    )
    options = parser.parse_args()
    source = options.data / "vault"

    if options.sets:
        with empty_hearth() as (hearth, _, vault):
            shutil.copytree(source, vault, dirs_exist_ok=True, copy_function=shutil.copyfile)
            hearth.start(seconds=600).settle(600)
            quality.report(hearth, options.sets)
    for notes in options.notes:
        with empty_hearth() as (hearth, ollama, vault):
            Writer(source).vault(vault, notes)
            scale.large_vault(hearth, ollama, vault, embed=notes <= options.embed_up_to)
    for megabytes in options.long:
        with empty_hearth() as (hearth, _, vault):
            scale.long_note(hearth, vault, Writer(source).long_note(megabytes * 10**6))


main()
