"""A cluster in the making, with the dice that decide it."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

from conformance.objects import Json, name_of, of_kind

T = TypeVar("T")

CPU = ("100m", "250m", "0.5", "500m", "1", "1500m", "2", "0", "1e0", "0.3333")
MEMORY = ("64Mi", "256Mi", "512M", "1Gi", "1G", "1.5Gi", "2Gi", "3e9", "0", "1048576Ki")


class Draft:
    def __init__(self, seed: str, minor: int) -> None:
        self.minor = minor
        self._random = random.Random(seed)
        self.objects: list[Json] = []
        self.namespaces = ["default"]
        # What a container may ask for. A theme narrows these where admission would refuse some.
        self.amounts: dict[str, Sequence[str]] = {"cpu": CPU, "memory": MEMORY}

    def add(self, obj: Json) -> Json:
        self.objects.append(obj)
        return obj

    def names(self, kind: str) -> list[str]:
        return [name_of(obj) for obj in of_kind(self.objects, kind)]

    def any_node(self) -> str:
        return self.pick(self.names("Node"))

    def maybe(self, probability: float) -> bool:
        return self._random.random() < probability

    def between(self, least: int, most: int) -> int:
        return self._random.randint(least, most)

    def pick(self, options: Sequence[T]) -> T:
        """Repeat an option to make it likelier."""
        return self._random.choice(options)

    def some(self, options: Sequence[T], least: int, most: int) -> list[T]:
        return self._random.sample(options, self.between(min(least, len(options)), min(most, len(options))))

    def several(self, make: Callable[["Draft"], T], least: int, most: int) -> list[T]:
        return [make(self) for _ in range(self.between(least, most))]

    def perhaps(self, probability: float, **fields: object) -> Json:
        """The fields, or none of them."""
        return fields if self.maybe(probability) else {}
