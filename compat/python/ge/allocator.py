from opwright import Allocator, MemBlock

__all__ = ["Allocator", "MemBlock"]
