"""Runs a graph twice, with outputs from a pool of our own. The second run reuses the block."""

from collections import defaultdict

import common

import acl
from ge.allocator import Allocator, MemBlock


class SamplePoolAllocator(Allocator):
    """Keeps free blocks by their exact size, until it ends."""

    def __init__(self) -> None:
        self._idle: defaultdict[int, list[MemBlock]] = defaultdict(list)

    def malloc(self, size: int) -> MemBlock:
        if self._idle[size]:
            return self._report("reuse", self._idle[size].pop())
        address, status = acl.rt.malloc(size, 0)
        common.require(status, "acl.rt.malloc")
        return self._report("new", MemBlock(address, size))

    def free(self, block: MemBlock) -> None:
        self._idle[block.size].append(self._report("cache", block))

    def __del__(self) -> None:
        blocks = [block for same_size in self._idle.values() for block in same_size]
        for block in blocks:
            common.require(acl.rt.free(block.addr), "acl.rt.free")
        print(f"[SamplePool] destroy: freed {len(blocks)} cached blocks")

    @staticmethod
    def _report(event: str, block: MemBlock) -> MemBlock:
        print(f"[SamplePool] {event} : addr={block.addr:#x} size={block.size} B")
        return block


with common.engine() as (session, stream):
    session.register_external_allocator(stream, SamplePoolAllocator())
    print("[Info] SamplePoolAllocator registered to stream")
    for addend in (10, 20):
        common.run_and_check(session, stream, addend)
    print("[Info] SamplePoolAllocator unregistered")
    session.unregister_external_allocator(stream)
