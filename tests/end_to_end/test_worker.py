"""The service as it runs unattended."""

from tests.support.processes import wait_for
from tests.support.service import START_SECONDS, Service


def test_the_worker_trains_by_itself_follows_events_and_trains_on_request(tmp_path):
    with Service(tmp_path, "--workers", 2) as service:
        api = service.client

        def generation():
            return (api.get("/v1/status")["model"] or {}).get("generation", 0)

        def most_popular():
            return api.get("/v1/popular", by="all_time")["items"][0]["item"]

        events = [
            {"user": user, "item": f"{user % 2}-{n}", "rating": 5}
            for user in range(60)
            for n in range(user % 5, 15 + user % 5)
        ]
        api.post("/v1/events", {"events": events})
        wait_for(generation, "the first model", START_SECONDS)
        api.post("/v1/events", {"user": "ann", "item": "1-3", "rating": 5})
        reply = api.get("/v1/recommendations", user="ann", n=5)
        assert reply["source"] == "personal"
        assert all(entry["item"].startswith("1-") for entry in reply["items"])

        hit = [{"user": user, "item": "hit", "type": "purchase"} for user in range(60)]
        api.post("/v1/events", {"events": hit})
        wait_for(lambda: most_popular() == "hit", "the worker's counts")
        assert generation() == 1
        assert api.post("/v1/model/refresh") == {"worker_alive": True}
        wait_for(lambda: generation() == 2, "the requested model")
        assert most_popular() == "hit"
        assert service.stop() == 0
        assert "Traceback" not in service.log
