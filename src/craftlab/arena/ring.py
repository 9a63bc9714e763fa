"""The arena's place in the world: a floor inside four walls."""

from dataclasses import dataclass

from craftlab.core.places import Box, Cell, Point
from craftlab.server import setup
from craftlab.server.console import Console

WALL_HEIGHT, HEADROOM = 4, 6


@dataclass(frozen=True)
class Ring:
    origin: Cell
    """The block above the middle of the floor."""
    size: int

    def _box(self, margin: int, low: int, high: int) -> Box:
        (x, y, z), back, on = self.origin, self.size // 2 + margin, (self.size - 1) // 2 + margin
        return Box((x - back, y + low, z - back), (x + on, y + high, z + on))

    @property
    def _centre(self) -> Point:
        x, y, z = self.origin
        return x + self.size % 2 / 2, y, z + self.size % 2 / 2

    def to_world(self, x: float, y: float, z: float) -> Point:
        return x + self._centre[0], y + self._centre[1], z + self._centre[2]

    def from_world(self, point: Point) -> Point:
        return point[0] - self._centre[0], point[1] - self._centre[1], point[2] - self._centre[2]

    def holds(self, point: Point) -> bool:
        x, y, z = self.from_world(point)
        return max(abs(x), abs(z)) < self.size / 2 and -0.01 < y < HEADROOM

    @property
    def replaced(self) -> list[Box]:
        return [self._box(1, -1, WALL_HEIGHT - 1), self._box(0, WALL_HEIGHT, HEADROOM - 1)]

    async def build(self, console: Console) -> None:
        (x0, y0, z0), (x1, y1, z1) = (outside := self._box(1, 0, WALL_HEIGHT - 1)).low, outside.high
        walls = [Box((x, y0, z0), (x, y1, z1)) for x in (x0, x1)] + [Box((x0, y0, z), (x1, y1, z)) for z in (z0, z1)]
        async with setup.loaded(console, outside):
            await setup.fill(console, self._box(1, -1, -1), "smooth_stone")
            await setup.fill(console, self._box(0, 0, HEADROOM - 1), "air")
            for wall in walls:
                await setup.fill(console, wall, "glass")

    async def sweep(self, console: Console) -> None:
        """Remove what a death has dropped."""
        await setup.remove_entities(console, self._box(1, 0, HEADROOM))

    async def take_down(self, console: Console, floor: str | None) -> None:
        async with setup.loaded(console, outside := self._box(1, 0, WALL_HEIGHT - 1)):
            await setup.fill(console, outside, "air")
            if floor:
                await setup.fill(console, self._box(1, -1, -1), floor)
            await self.sweep(console)
