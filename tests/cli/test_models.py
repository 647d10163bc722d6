from tests.support.hearth import Hearth
from tests.support.probe import ALL_CASES, ProbedModel
from tests.support.scripted_ollama import Refusal, ScriptedOllama


def test_list_shows_models_and_roles_with_or_without_a_running_hearth(unstarted):
    alone = unstarted.run("models", "list")
    assert "test:1b" in alone.stdout
    assert "chat" in alone.stdout
    assert unstarted.start().run("models", "list").stdout == alone.stdout


def test_pull_reports_the_size_and_any_failure(unstarted, ollama):
    ollama.pull_replies.extend(
        [[{"digest": "a", "total": 2 * 10**9}, {"status": "success"}], [{"error": "file does not exist"}]]
    )
    pulled, failed = unstarted.run("models", "pull", "new:3b"), unstarted.run("models", "pull", "typo")
    assert (pulled.returncode, failed.returncode) == (0, 1)
    assert "2.0 GB" in pulled.stderr
    assert "file does not exist" in failed.stderr


def test_a_safetensors_folder_is_quantized_and_given_a_template_with_tools(unstarted, ollama, weights):
    assert "tiny:135m is installed" in unstarted.run("models", "import", str(weights)).stdout
    converted, retemplated = ollama.created
    uploaded = {name: ollama.blobs[digest].decode() for name, digest in converted["files"].items()}
    assert uploaded == {name: name for name in ("model.safetensors", "config.json", "merges.txt")}
    assert converted["quantize"] == "q8_0"
    assert ".Tools" in retemplated["template"]


def test_a_gguf_file_goes_in_as_it_is_and_never_over_another_model(unstarted, ollama, tmp_path):
    (tmp_path / "Mine.GGUF").write_bytes(b"GGUF weights")
    assert "--replace" in unstarted.run("models", "import", "Mine.GGUF", "--name", "test:1b").stderr
    assert ollama.created == []
    assert unstarted.run("models", "import", "Mine.GGUF", "--name", "test:1b", "--replace").returncode == 0
    assert list(ollama.blobs.values()) == [b"GGUF weights"]
    assert "quantize" not in ollama.created[0]


def test_a_source_that_is_no_model_gets_one_line_with_the_cause(unstarted, vault):
    for source, cause in [
        (vault / "Garage.md", "not a GGUF file"),
        (vault, "no safetensors or GGUF"),
        ("nothing here", "not a file, a folder or"),
        ("some/repository", "from Hugging Face"),
    ]:
        failed = unstarted.run("models", "import", str(source))
        assert (failed.returncode, len(failed.stderr.splitlines())) == (1, 1)
        assert cause in failed.stderr


def test_probe_stores_a_profile_without_a_running_hearth(unstarted: Hearth, ollama: ScriptedOllama) -> None:
    unstarted.settings["turn_policy"] = "auto"
    model = ProbedModel(ollama, native_failures=ALL_CASES)
    model.next_replies["native", "german"] = Refusal(500, "the runner crashed")
    failed = unstarted.run("models", "probe", "test:1b")
    assert (failed.returncode, "the runner crashed" in failed.stderr) == (1, True)
    assert "test:1b: native, provisional" in unstarted.run("models", "list").stdout

    expected = "Turn policy of test:1b: constrained, measured (native calls 0/2, constrained choices 7/7).\n"
    assert unstarted.run("models", "probe", "test:1b").stdout == expected
    assert expected in unstarted.run("models", "list").stdout
    assert expected in unstarted.start().run("models", "list").stdout


def test_probe_says_that_a_forced_policy_overrides_the_profile(
    hearth: Hearth, ollama: ScriptedOllama
) -> None:
    ProbedModel(ollama, native_failures=ALL_CASES, constrained_failures=ALL_CASES)
    output = hearth.run("models", "probe", "test:1b").stdout
    assert "native, forced by HEARTH_TURN_POLICY, which overrides the measured guided" in output
    assert hearth.get("/v1/modelmgr")["roles"][0]["policy"] == "native"
    assert hearth.restart(turn_policy="auto").get("/v1/modelmgr")["roles"][0]["policy"] == "guided"
