import json
import sys

from tests.support.processes import environment, run

PROGRAM = """
import logging, structlog
from styletwins.runtime.logs import configure_logging
from styletwins.runtime.settings import load_settings

configure_logging(load_settings())
structlog.get_logger().debug("too quiet")
structlog.get_logger().info("ours", user="two\\nlines")
try:
    key = "hunter" + "2"
    1 / 0
except ZeroDivisionError:
    logging.getLogger("library").exception("theirs", extra={"child": "api"})
"""


def test_each_event_is_one_line_of_json():
    output = run([sys.executable, "-c", PROGRAM], environment()).stderr
    ours, theirs = map(json.loads, output.splitlines())
    assert (ours["event"], ours["level"], ours["user"]) == ("ours", "info", "two\nlines")
    assert theirs["child"] == "api"
    assert "ZeroDivisionError" in theirs["exception"]


def test_text_escapes_values_and_shows_no_local_variables():
    output = run([sys.executable, "-c", PROGRAM], environment(log_format="text")).stderr
    assert r"user='two\nlines'" in output
    assert "ZeroDivisionError" in output
    assert "hunter2" not in output
