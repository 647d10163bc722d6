"""A small, model-written file tree with the paths that the NL2Bash requests name."""

import gzip
import os
import re
import shutil
import stat
import time
import zlib
from contextlib import suppress
from pathlib import Path

type Snapshot = dict[str, tuple[int, bytes]]

SECONDS_PER_DAY = 86_400

_ROOT_PATH = re.compile(r"(?<![\w./])/(testbed|system|workspace)\b")
_TEXT_FILES = {
    "setup_nl2b_fs_1.sh": (
        "#!/bin/bash\n# Create the directories and the sample files that the tests read\nmkdir -p data\n"
        "echo 'console.log(1)' > data/app.js\necho 'over the hill' > data/a.txt\ncd data\nls\necho done\n"
    ),
    "testbed/hello.php": "<?php\n\necho 'Hello, world';\n?>\n",
    "testbed/hello.c": "int main(void) {\n    return 0;\n}\n",
    "testbed/index.html": "<p>foo</p>\n",
    "testbed/dir1/textfile1.txt": "Hello there\napple\nzebra\n",
    "testbed/dir1/info.php": "<?php phpinfo();\n",
    "testbed/dir1/subdir1/script1.py": "print('Hello')\n",
    "testbed/dir1/subdir1/script2.py": "print(2 + 2)\n",
    "testbed/dir1/subdir1/jsonfile1.json": '{\n"key1": "value1",\n"key3": "value3"\n}\n',
    "testbed/dir2/subdir1/textfile2.txt": "one\ntwo\nand another line of more than six words\n",
    "testbed/dir2/subdir2/data.csv": "id,name\n1,Ada\n",
    "testbed/dir2/subdir2/INFO.php": "<?php\nexit(0);\n",
    "testbed/dir3/page.html": "<p>A page without the word.</p>\n",
    "testbed/dir3/subdir1/subsubdir1/textfile3.txt": "one\ntwo\n",
    "testbed/dir3/subdir1/subsubdir1/FooBar/file.txt": "Copy this file\n",
    "testbed/dir3/subdir1/subsubdir1/tmp/old.tmp": "Stale contents\n" * 3,
    "testbed/dir3/subdir1/subsubdir1/tmp/new.tmp": "Fresh\n",
    "system/text1.txt": "foo bar\nfood\n",
    "system/a.out": "binary\n",
    "system/core": "dump\n",
    "system/empty.dat": "",
    "system/folder1/keep.txt": "keep\n",
    "system/folder1/old.txt": "old\n",
    "system/folder1/app.log": "started\n",
    "system/folder1/old.o": "object\n",
    "system/folder2/keep.txt": "changed\n",
    "system/folder2/.hidden": "hidden\n",
    "system/folder2/special_notes.md": "notes\n",
    "system/folder3/backup_dbg/old.sql": "SELECT 1;\n",
    "system/folder3/backup_dbg/new.sql": "SELECT 2;\n",
    "system/folder3/temp/temp1/text1.txt": "first\r\nsecond\r\n",
    "workspace/files.txt": "workspace/dir1/a.txt\nworkspace/dir1/long.txt\n",
    "workspace/.hidden": "hidden\n",
    "workspace/empty.md": "",
    "workspace/dir1/a.txt": "alpha\n\n  \nomega\n\n",
    "workspace/dir1/file.txt": "usr/bin/env\nvar/log/app.log\n",
    "workspace/dir1/long.txt": "A repeated line\n" * 100 + "long\n",
    "workspace/dir1/terminate.txt": "A repeated line\n" * 100 + "terminate\nnow\n",
    "workspace/dir2/old2.txt": "alpha\n\n  \nomega\n\n",
    "workspace/dir2/mysql/schema.sql": "CREATE TABLE t (id INT);\n",
}
_EMPTY_DIRECTORIES = ("system/folder3/temp/empty", "system/folder3/backup_dbg/backup")
_REFERENCE_TIME = time.time()  # Constant, so that `ls -l` prints the same for every copy of the tree.


def map_paths(text: str) -> str:
    """Make /testbed, /system and /workspace relative to the working directory."""
    return _ROOT_PATH.sub(r"\1", text)


def create_tree(root: Path) -> None:
    """Replace `root` with the tree. Names that start with "old" are 60 days old, and the others one hour."""
    if root.exists():
        _grant_access(root)
        shutil.rmtree(root)
    for name, text in _TEXT_FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    for name in _EMPTY_DIRECTORIES:
        (root / name).mkdir(parents=True)
    (root / "workspace/dir2/archive.gz").write_bytes(gzip.compress(b"Unpacked\n", mtime=0))
    (root / "workspace/dir2/old2.txt").chmod(0o400)
    (root / "testbed/dir2/link").symlink_to("../hello.c")
    for path in (root, *root.rglob("*")):
        modified_at = _REFERENCE_TIME - (60 * SECONDS_PER_DAY if path.name.startswith("old") else 3600)
        os.utime(path, (modified_at, modified_at), follow_symlinks=False)


def take_snapshot(root: Path) -> Snapshot:
    """Return the mode and the content or link target of each entry. Gzip files are decompressed."""
    snapshot = {}
    for path in root.rglob("*"):
        mode, content = path.lstat().st_mode, b""
        if stat.S_ISLNK(mode):
            content = os.fsencode(path.readlink())
        elif stat.S_ISREG(mode) and os.access(path, os.R_OK):
            content = path.read_bytes()
            if path.suffix == ".gz":
                with suppress(OSError, EOFError, zlib.error):
                    content = gzip.decompress(content)
        snapshot[path.relative_to(root).as_posix()] = (mode, content)
    return snapshot


def _grant_access(directory: Path) -> None:
    """Undo a command's `chmod` on directories, which would prevent their removal."""
    directory.chmod(0o700)
    for path in directory.iterdir():
        if path.is_dir(follow_symlinks=False):
            _grant_access(path)
