"""Minecraft 1.21.8 on a walled flat floor: what a client and a server each do in a tick."""
