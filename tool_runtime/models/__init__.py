"""Models by role, and the runtimes that execute them."""
