"""What an operator sees: the metrics, and the server's own log."""

import json
import struct

import pytest
from fakes import jpeg, pcm, talk
from household import Household, eventually, listening
from prometheus_client.parser import text_string_to_metric_families
from websockets import ConnectionClosed


def scrape(house):
    families = text_string_to_metric_families(house.stranger().get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}


def test_metrics_count_what_happened_and_name_nobody(database):
    with Household(database) as house:
        before = scrape(house)

        def added(name, *labels):
            key = (f"sidecue_{name}", *labels)
            return scrape(house).get(key, 0) - before.get(key, 0)

        with house.listening("Zebedee") as device:
            for _ in range(2):  # the second has no later time than the first
                device.socket.send(struct.pack(">Bd", 2, 0.0) + jpeg())
            device.clock = 5
            device.get_cue()
            assert added("sessions") == 1
            device.finish()
        with pytest.raises(ConnectionClosed), listening(house.socket_url, "wrong"):
            pass
        assert added("sessions") == 0
        assert added("sessions_ended_total", "finished") == added("cues_total") == 1
        assert added("drops_total", "frame") == added("stage_seconds_count", "frame") == 1
        assert added("stage_seconds_count", "turn") == 4
        assert added("stage_seconds_sum", "sound") > 0
        assert added("unheard_seconds_total", "lost") == 5
        assert added("refusals_total", "bad_token") == 1
        assert added("lag_seconds_count") == 0  # which means nothing at batch pace

        with house.listening("Zebedee", pace="live") as live:
            hum = pcm(talk((0, 0.05)) / 100)

            def has_lag():
                live.socket.send(struct.pack(">Bd", 1, live.clock) + hum)
                live.clock += 0.05
                return added("lag_seconds_count")

            eventually(has_lag)
        assert "Zebedee" not in repr(scrape(house))
        assert device.ready["session"] not in repr(scrape(house))


def test_metrics_are_for_this_computer_or_for_a_token(database, monkeypatch):
    with Household(database) as house:
        proxied = house.stranger(**{"X-Forwarded-For": "192.0.2.1"})
        assert "SIDECUE_METRICS_TOKEN" in proxied.get("/metrics").json()["detail"]
        monkeypatch.setenv("SIDECUE_METRICS_TOKEN", "secret")
        assert house.stranger().get("/metrics").status_code == 403
        assert proxied.get("/metrics", headers={"Authorization": "Bearer secret"}).is_success


def test_the_servers_log_is_json_and_quotes_nobody(database, monkeypatch, capfd):
    monkeypatch.setenv("SIDECUE_LOG_LEVEL", "INFO")
    with Household(database) as house:

        @house.app.get("/fails")
        def fail(words: str):
            raise ValueError(words)

        with house.listening("Zebedee") as device:
            device.get_cue()
            device.finish()
        assert house.stranger().get("/fails?words=lighthouse").status_code == 500
    written = capfd.readouterr().err
    lines = [json.loads(line) for line in written.splitlines()]
    [ended] = [line for line in lines if line["message"] == "A session ended"]
    assert (ended["session"], ended["how"]) == (device.ready["session"], "finished")
    [fault] = [line for line in lines if "error" in line]
    assert (fault["level"], fault["error"]) == ("error", "ValueError")
    assert "in fail" in fault["stack"]
    for private in ("lighthouse", "Zebedee", "What do you"):
        assert private not in written
