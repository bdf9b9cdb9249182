"""Throwaway Redis servers and clusters on loopback. Both are context managers."""

import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import redis
from redis.crc import key_slot

from styletwins.runtime.redis_program import find_program
from tests.support.processes import free_port, wait_for

SLOTS = 16384


@cache
def redis_program():
    return find_program().path


class RedisServer:
    """`RedisServer(maxmemory="5mb")` passes options; `durable=True` keeps an fsynced log.

    The port and the files survive `kill()` and `start()`.
    """

    def __init__(self, durable=False, **options):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.folder = Path(tempfile.mkdtemp(prefix="styletwins-test-"))
        self.client = redis.Redis.from_url(self.url)
        self.process = None
        durability = {"appendonly": "yes", "appendfsync": "always"} if durable else {}
        self._options = {"port": self.port, "bind": "127.0.0.1", "save": ""} | durability | options

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.client.close()
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        command = [redis_program(), "--logfile", "redis.log"]
        for name, value in self._options.items():
            command += [f"--{name.replace('_', '-')}", str(value)]
        self.process = subprocess.Popen(command, cwd=self.folder)
        wait_for(self._answers, "Redis to start")
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def cluster(self, *arguments):
        """Send a CLUSTER command and return the reply unparsed."""
        return self.client.execute_command("CLUSTER", *arguments)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "redis.log").read_text()
        with suppress(redis.ConnectionError):
            return self.client.ping()


class RedisCluster:
    """Three `primaries`, and with `replicas=True` one of `replicas` for each, in the same order."""

    def __init__(self, replicas=False, **options):
        self._with_replicas = replicas
        self._options = {
            "cluster_enabled": "yes",
            "cluster_node_timeout": 2000 if replicas else 15000,
            "repl_diskless_sync_delay": 0,
            # A replica that has never received a byte is left out of CLUSTER SLOTS.
            "repl_ping_replica_period": 1,
        } | options

    def __enter__(self):
        with ExitStack() as stack:
            self.nodes, bus_ports = [], []
            for _ in range(6 if self._with_replicas else 3):
                bus_ports.append(free_port())
                node = RedisServer(cluster_port=bus_ports[-1], **self._options)
                self.nodes.append(stack.enter_context(node))
            self.primaries, self.replicas = self.nodes[:3], self.nodes[3:]
            self.url = self.nodes[0].url
            self._form(bus_ports)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def flush(self):
        for node in self.nodes:
            if node.client.info("replication")["role"] == "master":
                node.client.flushall()

    def current_primaries(self):
        running = [node for node in self.nodes if node.process.poll() is None]
        return [node for node in running if node.client.role()[0] == b"master"]

    def owner_of(self, key):
        slot = key_slot(key.encode())
        return next(
            node
            for node in self.current_primaries()
            for first, last, (_, port, *_), *_ in node.cluster("SLOTS")
            if first <= slot <= last and port == node.port
        )

    def replica_of(self, primary):
        following = [b"slave", b"127.0.0.1", primary.port]
        return next(node for node in self.nodes if node.client.role()[:3] == following)

    def move_slot(self, slot, source, target, pause=0):
        """Reshard one slot, in the steps that `redis-cli --cluster reshard` takes."""
        target_id = target.cluster("MYID")
        target.cluster("SETSLOT", slot, "IMPORTING", source.cluster("MYID"))
        source.cluster("SETSLOT", slot, "MIGRATING", target_id)
        while keys := source.cluster("GETKEYSINSLOT", slot, 5):
            source.client.migrate("127.0.0.1", target.port, keys, 0, 10_000)
            time.sleep(pause)
        for node in (target, source):
            node.cluster("SETSLOT", slot, "NODE", target_id)

    def _form(self, bus_ports):
        for i, node in enumerate(self.nodes):
            node.cluster("SET-CONFIG-EPOCH", i + 1)
        for i, node in enumerate(self.primaries):
            node.cluster("ADDSLOTSRANGE", i * SLOTS // 3, (i + 1) * SLOTS // 3 - 1)
        for i, node in enumerate(self.nodes):
            for other, bus_port in zip(self.nodes[:i], bus_ports, strict=False):
                node.cluster("MEET", "127.0.0.1", other.port, bus_port)
        wait_for(
            lambda: all(b"cluster_state:ok" in node.cluster("INFO") for node in self.nodes),
            "the cluster to form",
        )
        for replica, primary in zip(self.replicas, self.primaries, strict=False):
            replica.cluster("REPLICATE", primary.cluster("MYID"))
        wait_for(self._replicas_are_known, "the replicas to follow")

    def _replicas_are_known(self):
        return not self.replicas or all(
            len(slots) == 4 for node in self.nodes for slots in node.cluster("SLOTS")
        )
