"""NPCs: scenarios, tools, dialogue, memory, providers, checks and transcripts."""
