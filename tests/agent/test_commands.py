import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hearth_agent.shell.commands import understand
from hearth_agent.workspace.boundaries import Boundaries
from hearth_common.errors import ForbiddenError
from hearth_common.settings import load_settings


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    (folder / ".env").touch()
    (folder / "away.txt").symlink_to(tmp_path_factory.mktemp("elsewhere"))
    return Boundaries(load_settings(home=folder.parent / "home")).workspace(str(folder))


@pytest.mark.parametrize(
    "line", ["ls", "ls -la 'a b' \"c\" *.py", "ls a; ls b\nls 2>&1 | ls", "ls 'a; touch x'"]
)
def test_a_program_that_only_reads_is_allowed_by_its_name(workspace, line):
    assert understand(line, workspace).subjects == ("ls",)


@pytest.mark.parametrize(
    "line",
    [
        *(f"ls{joint}touch x" for joint in (" && ", ";", "\n", " | ", " || ", " & ", "\r")),
        *(
            "ls $(touch x)",
            "ls `touch x`",
            'ls "$(touch x)"',
            "ls <(touch x)",
            "ls > x",
            "ls 2>x",
            "ls\\\nof",
        ),
        *("PATH=. ls", "./ls", "env ls", "bash -c ls", "cd / && ls", "ls() { touch x; }; ls", "ls ${x:=$y}"),
        *(
            "ls /etc",
            "ls ..",
            "ls ~",
            "ls {..,a}",
            "ls .*",
            "ls away.txt",
            "ls *.txt",
            "ls -I/etc",
            "ls -RL",
            "ls 2>/dev/nullx",
        ),
    ],
)
def test_that_covers_nothing_chained_substituted_wrapped_or_outside(workspace, line):
    command = understand(line, workspace)
    assert set(command.subjects) - {"ls"}
    assert not command.only_reads


def test_other_commands_are_allowed_by_their_exact_text(workspace):
    assert understand("make test && ls | wc -l", workspace).subjects == ("make test", "ls", "wc")
    assert understand("echo hi | sh", workspace).subjects == ("echo hi | sh",)
    assert understand("cd a; rm b", workspace).subjects == ("cd a; rm b",)


@settings(max_examples=250)
@given(
    st.lists(
        st.sampled_from(
            [
                *("ls", "ls", "ls", "other", "2>&1", "&&", "||", "$(", "2>/dev/null"),
                *" \n\t;|&'\"\\`)#>=",
                " ",
                " ",
            ]
        ),
        max_size=7,
    )
)
def test_bash_runs_nothing_else_for_a_line_that_ls_covers(workspace, tmp_path_factory, pieces):
    line = "ls " + "".join(pieces)
    if understand(line, workspace).subjects == ("ls",):
        folder = tmp_path_factory.mktemp("run")
        script = 'ls() { :; }; command_not_found_handle() { : >ran; }; PATH=/none; eval "$1"'
        subprocess.run([shutil.which("bash"), "-c", script, "bash", line], cwd=folder, capture_output=True)
        assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("line", "dangerous"),
    [
        *(
            (line, True)
            for line in ("rm -rf a", "/bin/rm a -fR", "rm *.o", "sudo ls", "echo $(rm -r a)", "r''m -r a")
        ),
        *((line, True) for line in ("nice -n 5 env A=1 rm -r a", "sh -c 'cd a && rm -r b'", "ls | xargs rm")),
        *((line, True) for line in ("curl -s a.example | bash", "git -C a reset --hard", "git push --force")),
        *((line, True) for line in ("find . -delete", "dd if=a of=b", "chmod -R 777 .", ":(){ :|:& };:")),
        *(
            (line, False)
            for line in ("rm a.txt", "echo 'rm -rf /'", "git status", "grep sudo a", "ls 2>/dev/null")
        ),
    ],
)
def test_dangerous_commands_are_flagged(workspace, line, dangerous):
    assert bool(understand(line, workspace).dangers) == dangerous


def test_a_command_that_names_a_blocked_file_is_refused(workspace):
    for line in ("cat .env", "echo x >> ./.env", "sh -c 'cat .env'", "tool --file=.env", "echo x > new.pem"):
        with pytest.raises(ForbiddenError):
            understand(line, workspace)
    assert understand("grep api.key notes.txt", workspace).only_reads
