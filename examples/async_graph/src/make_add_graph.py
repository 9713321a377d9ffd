"""Runs a graph on a stream, with the engine's own allocator."""

import common

with common.engine() as (session, stream):
    common.run_and_check(session, stream, 10)
