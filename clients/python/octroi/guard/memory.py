import time
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memory(Generic[T]):
    """A bounded map whose entries expire. It outlives connections, which may last for one request."""

    def __init__(self, capacity: int, seconds: float) -> None:
        self._capacity = capacity
        self._seconds = seconds
        self._entries: OrderedDict[Hashable, tuple[T, float]] = OrderedDict()

    def get(self, key: Hashable) -> T | None:
        value, until = self._entries.get(key, (None, 0))
        return value if until > time.monotonic() else None

    def set(self, key: Hashable, value: T) -> None:
        self._entries[key] = (value, time.monotonic() + self._seconds)
        if len(self._entries) > self._capacity:
            self._entries.popitem(last=False)
