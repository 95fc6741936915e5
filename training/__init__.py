"""Train policies: the sandbox, datasets, rewards, SFT, GRPO and evaluation."""
