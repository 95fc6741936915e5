"""The episode, its prompts and policies, leads and the report."""
