"""What the image, the manifests and the alert rules assume about the product."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

from styletwins.cli.serve_command import command as serve
from tests.support.processes import environment, run
from tests.support.service import Service

DEPLOY = Path(__file__).parents[2] / "deploy"
ALERTS = DEPLOY / "prometheus" / "alerts.yml"


def test_the_image_copies_only_what_the_build_context_holds():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    copies = re.findall(r"^COPY (?!--from)(.+) \S+$", dockerfile, re.MULTILINE)
    sources = set(" ".join(copies).split())
    ignore_rules = (DEPLOY.parent / ".dockerignore").read_text().split()
    assert sources == {rule[1:] for rule in ignore_rules if rule.startswith("!")}
    assert all((DEPLOY.parent / source).exists() for source in sources)


def test_the_api_pod_runs_a_valid_command_on_the_port_that_it_exposes():
    deployment, *_ = yaml.safe_load_all((DEPLOY / "kubernetes" / "api.yaml").read_text())
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    options = serve.make_context("serve", container["command"][2:]).params
    assert options["port"] == container["ports"][0]["containerPort"]
    assert (options["host"], options["no_worker"]) == ("0.0.0.0", True)


def test_every_metric_in_an_alert_is_served(tmp_path):
    rules = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
    used = {name for rule in rules for name in re.findall(r"styletwins_\w+", rule["expr"])}
    size = ["--garments", 120, "--shoppers", 300, "--no-worker"]
    with Service(tmp_path, *size, command="demo") as demo:
        demo.client.post("/v1/events", {"user": "ann", "item": "sku-0001", "rating": 5})
        demo.client.get("/v1/recommendations", user="ann")
        metrics = demo.client.request("GET", "/metrics").text
    assert used <= set(re.findall(r"^styletwins_\w+", metrics, re.MULTILINE))
    assert 'route="/v1/recommendations"' in metrics


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool on PATH")
def test_alerts_fire_when_they_should():
    cases = Path(__file__).with_name("alert_cases.yml")
    assert "SUCCESS" in run(["promtool", "test", "rules", cases], environment()).stdout
