"""The JavaScript (`body/`, `server/`), its lock file, and its installer."""
