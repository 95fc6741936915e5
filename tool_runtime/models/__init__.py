"""The models behind the tools, by role. Nothing here imports a heavy library until a model runs."""
