def test_a_fact_is_saved_edited_traced_and_erased(hearth):
    def memory(*arguments):
        done = hearth.run("memory", *arguments)
        return done.stdout + done.stderr

    assert memory("add", "My", "locker is \x1b[31m42") == "Saved as fact 1.\n"
    assert "My locker is 43  (belongings)" in memory(
        "edit", "1", "My locker is 43", "--category", "belongings"
    )
    assert "42" not in memory("list").partition("My")[2]
    assert "My locker is [31m42  (replaced)" in memory("history", "2")
    assert memory("search", "locker").index("is 43") < memory("search", "locker").index("m42")
    assert "Give one of" in memory("forget")
    assert "no memory 9" in memory("forget", "9")
    assert memory("forget", "last", "--yes") == "Erased.\n"
    assert "is 43" not in memory("list")
