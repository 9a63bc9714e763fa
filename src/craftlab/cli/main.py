"""The `craftlab` command."""

import sys

_STOPPABLE = (["desktop", "up"], ["desktop", "demo"], ["episode", "record"])


def main() -> None:
    if sys.argv[1:] in (["desktop", "emergency-stop"], ["desktop", "emergency-stop", "--json"]):
        from craftlab.desktop.safety.latch import trip_all

        trip_all()  # first, since loading the commands takes longer than a key may stay down
    elif sys.argv[1:3] in _STOPPABLE and not {"-h", "--help"} & {*sys.argv}:
        from craftlab.desktop.safety.latch import arm_ahead

        arm_ahead()  # so that an emergency stop counts while the command is still loading

    from craftlab.cli.app import run

    run()
