import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.hearth import free_port, wait_for


def findings(hearth):
    done = hearth.run("doctor")
    lines = (re.fullmatch(r"(\w+) +(.+?)  +(.*)", line) for line in done.stdout.splitlines())
    return done.returncode, {line[2]: f"{line[1]}: {line[3]}" for line in lines}


def test_it_times_the_cache_and_says_what_is_missing(unstarted, ollama, tmp_path):
    unstarted.variables["HF_HUB_CACHE"] = str(tmp_path / "no models")
    code, found = findings(unstarted.restart(num_ctx=4096))
    assert code == 0
    assert found["Prompt cache"].startswith("warning: A further message is read in 0.01 s")
    assert "Raise HEARTH_NUM_CTX" in found["Context"]
    assert "hearth models pull" in found["Refine model"]
    assert found["Turn policy"] == "ok: test:1b: native, forced by HEARTH_TURN_POLICY."
    assert "first use" in found["Voice"]
    assert {found[name][:2] for name in ("Ollama", "Chat model", "Embedder", "Vault", "Qdrant", "Redis")} == {
        "ok"
    }
    assert {"GPU", "Reading ahead", "Disk", "Sandbox"} <= found.keys()


def test_each_failure_comes_with_its_fix(unstarted, vault):
    assert "hearth up" in unstarted.run("doctor").stderr
    shutil.rmtree(vault)
    nowhere = f"127.0.0.1:{free_port()}"
    code, found = findings(unstarted.restart(ollama_url=nowhere, redis_url=f"redis://{nowhere}"))
    assert code == 1
    for name, fix in [("Ollama", nowhere), ("Vault", "HEARTH_VAULT"), ("Redis", "HEARTH_REDIS_URL")]:
        assert found[name].startswith("failed")
        assert fix in found[name]


def test_the_cache_is_not_timed_while_a_chat_is_being_read(hearth, ollama):
    ollama.read_ahead_gate.clear()
    hearth.session().draft("A slow one")
    wait_for(lambda: "A slow one" in str(ollama.read_aheads))
    with ThreadPoolExecutor(1) as pool:
        doctor = pool.submit(findings, hearth)
        time.sleep(5)  # past the lull that the check waits for
        began_early = "kettle" in str(ollama.read_aheads)
        ollama.read_ahead_gate.set()
    assert "Prompt cache" in doctor.result()[1]
    assert "kettle" in str(ollama.read_aheads)
    assert not began_early
