"""The batches in the cache. A batch is only a list of record ids: PostgreSQL holds the truth.

So a batch that is lost is dispatched again by the next period, and one that is doubled settles nothing.
"""

from datetime import datetime

import redis

# The braces keep all keys in one hash slot, as a script needs on Redis Cluster.
READY = "{settlement}:ready"
TAKEN = "{settlement}:taken"
QUEUED = "{settlement}:queued:"

# A mark expires so that a record is not held back for ever when Redis evicts its batch and keeps the mark.
MARK_SECONDS = 6 * 3600

PUT = """
local fresh = {}
for index = 2, #KEYS do
  if redis.call('SET', KEYS[index], 1, 'NX', 'EX', ARGV[2]) then table.insert(fresh, ARGV[index + 1]) end
end
if #fresh > 0 then redis.call('ZADD', KEYS[1], ARGV[1], table.concat(fresh, ',')) end
return #fresh
"""

TAKE = """
for _, key in ipairs({KEYS[2], KEYS[1]}) do
  local found = redis.call('ZRANGEBYSCORE', key, '-inf', '(' .. ARGV[1], 'WITHSCORES', 'LIMIT', 0, 1)
  if found[1] then
    redis.call('ZADD', KEYS[2], found[2], found[1])
    redis.call('ZREM', KEYS[1], found[1])
    return found[1]
  end
end
"""


class Batches:
    def __init__(self, cache: redis.Redis) -> None:
        self._cache = cache
        self._put = cache.register_script(PUT)
        self._take = cache.register_script(TAKE)

    def put(self, ids: list[int], newest: float) -> int:
        """Queue the records that are not queued yet, and return how many that was.

        The marks are per record: a repeated page need not have the same bounds as the first.
        `newest` is the Unix time of the newest cost, by which `take` finds the batches of a period.
        """
        return int(self._put([READY, *_marks(ids)], [newest, MARK_SECONDS, *ids]))

    def take(self, before: datetime) -> bytes | None:
        """Move the oldest batch to TAKEN until it is `done`. One that a dead run left there comes first."""
        batch: bytes | None = self._take([READY, TAKEN], [before.timestamp()])
        return batch

    def done(self, batch: bytes) -> None:
        with self._cache.pipeline(transaction=True) as together:
            together.zrem(TAKEN, batch)
            together.delete(*_marks(batch.decode(errors="replace").split(",")))
            together.execute()


def _marks(ids: list[int] | list[str]) -> list[str]:
    return [f"{QUEUED}{record}" for record in ids]
