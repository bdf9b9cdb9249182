from tests.faults.havoc import FAULTS, run_faults
from tests.faults.shops import copied_store
from tests.support.redis_servers import RedisServer


def test_no_acknowledged_write_is_lost_under_every_kind_of_fault(trained_keys, tmp_path):
    with RedisServer(durable=True) as redis, copied_store(redis.url, trained_keys) as store:
        figures = run_faults(
            store, redis, tmp_path, len(FAULTS), seed=1, longest_pause=1.5, longest_gap=0.3
        )
    assert (figures["lost"], figures["unexpected"], figures["tracebacks"]) == ([], [], 0)
    assert figures["unavailable"] and figures["cut"], "the faults reached no request"
