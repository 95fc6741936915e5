"""SFT and GRPO on TRL, PEFT and Accelerate. Only this package imports them."""
