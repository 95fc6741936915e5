"""Read media, run models, offer tools."""
