"""Large vaults, from the paragraphs of a real one. No two notes or passages are the same."""

import random
import re
from pathlib import Path

FOLDERS = 60
TAGS = 200
SECTIONS = (2, 10)
PARAGRAPHS = (1, 6)


class Writer:
    def __init__(self, source: Path):
        text = "\n\n".join(file.read_text(encoding="utf-8") for file in sorted(source.rglob("*.md")))
        text = re.sub(r"(?ms)^---\n.*?^---$|^`{3,}.*?^`{3,}$", "", text)
        self.headings = re.findall(r"(?m)^#+ ([A-Za-z ]+)$", text)
        self.paragraphs = [
            each for each in text.split("\n\n") if re.match(r"[\w>|-]", each) and "``" not in each
        ]
        self.random = random.Random(1)

    def section(self) -> str:
        paragraphs = self.random.sample(self.paragraphs, self.random.randint(*PARAGRAPHS))
        heading = f"{'#' * self.random.randint(2, 3)} {self.random.choice(self.headings)}"
        return "\n\n".join([heading, *paragraphs, ""])

    def vault(self, folder: Path, notes: int) -> None:
        titles = [f"{self.random.choice(self.headings).strip()} {number}" for number in range(notes)]
        for number, title in enumerate(titles):
            tags = ", ".join(f"topic{self.random.randrange(TAGS)}" for _ in range(2))
            links = " ".join(f"[[{other}]]" for other in self.random.sample(titles, 3))
            sections = "".join(self.section() for _ in range(self.random.randint(*SECTIONS)))
            file = folder / f"Area {number % FOLDERS}" / f"{title}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"---\ntags: [{tags}]\n---\nSee {links}.\n\n{sections}", encoding="utf-8")

    def long_note(self, size: int) -> str:
        sections = []
        while size > 0:
            sections.append(self.section())
            size -= len(sections[-1].encode())
        return "".join(sections)
