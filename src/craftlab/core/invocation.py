"""How the user starts craftlab, for a message that names a command to type."""

import os

PROGRAM = os.environ.get("CRAFTLAB_PROGRAM", "craftlab")
"""`./run` sets it, since a clone's `craftlab` is not on the PATH."""
