"""Start, stop and administer a server: embedded, jar, docker, or one that is already running."""
