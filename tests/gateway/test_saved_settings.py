def test_a_saved_setting_counts_from_the_next_start_unless_the_environment_sets_it(hearth):
    def window():
        return hearth.get("/v1/modelmgr")["roles"][0]["context_length"]

    for name, value in [("num_ctx", 12), ("timezone", "Mars/Base"), ("quiet_seconds", "inf"), ("host", "::")]:
        assert hearth.http.put(f"/v1/settings/{name}", json={"value": value}).status_code in (400, 422)
    assert hearth.http.put("/v1/settings/model_memory_gb", json={"value": 1}).status_code == 409
    assert hearth.put("/v1/settings/timezone", value="Europe/Lisbon")["value"] == "Europe/Lisbon"
    assert hearth.put("/v1/settings/num_ctx", value="4096")["value"] == 4096
    assert window() == 8192
    hearth.restart()
    assert window() == 4096
    hearth.restart(num_ctx=2048)
    assert window() == 2048

    (hearth.home / "settings.json").write_text('{"host": "0.0.0.0"}')
    assert "settings.json" in hearth.run("up").stderr
