import asyncio
import subprocess

from craftlab.body.fighter import FighterBot
from craftlab.js.install import NODE, SOURCE

from support import PROTOCOL, bots


async def test_two_fighters_that_begin_apart_tick_on_one_clock():
    async with bots("Ada") as (server, [ada], _):
        red, blue = (FighterBot(ada._body, name) for name in ("Red", "Blue"))
        for bot in (red, blue):
            await bot.join(server.address, PROTOCOL)
        await red.wait("Blue")
        await asyncio.sleep(1)  # on a clock of its own, Red would be this far behind for the whole round
        await blue.wait("Red")
        first, second = await asyncio.gather(red.tick(None), blue.tick(None))
        assert abs(first.age_ms - second.age_ms) < 500


def test_a_late_packet_does_not_set_the_phase():
    script = "require(process.argv[1]).typicalPhase([1049, 2051, 3050, 4049, 5072])"
    found = subprocess.run([NODE, "-p", script, SOURCE / "clock.js"], capture_output=True, text=True, check=True)
    assert int(found.stdout) == 3050
