"""Cases, their files, and the runs that investigate them."""
