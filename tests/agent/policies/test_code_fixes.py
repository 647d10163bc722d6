from hypothesis import given
from hypothesis import strategies as st

from hearth_agent.policies.constrained.code_fixes import build_edit
from hearth_agent.workspace.edits import replace

NAMES = st.lists(st.text("abcdefgh", min_size=4, max_size=8), min_size=2, max_size=12, unique=True)


def format_function(names, corrected_name=None):
    lines = [f"    {name} = load_{name}({int(name == corrected_name)})" for name in names]
    return "\n".join(["def run():", *lines]) + "\n"


@given(NAMES, st.data())
def test_corrected_line_or_file_changes_only_that_line(names, data):
    name = data.draw(st.sampled_from(names))
    source, expected = format_function(names), format_function(names, name)
    code = data.draw(st.sampled_from([expected, f"{name} = load_{name}(1)"]))
    arguments = build_edit({"a.py": source}, code).arguments
    assert replace(source, arguments["old"], arguments["new"]) == expected


def test_unrelated_or_requoted_code_gives_no_edit():
    texts = {"a.py": 'print("total")\n'}
    assert [build_edit(texts, code) for code in ("print('total')", "SELECT 1;", "")] == [None] * 3
