"""Search over many files at once. `shards` and `rank` run no model, so the web process may use them."""
