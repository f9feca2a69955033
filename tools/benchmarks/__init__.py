"""The sections of tools/bench."""
