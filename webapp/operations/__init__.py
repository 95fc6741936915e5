"""Running a site: its roles, which of them are up and where, its metrics, and the admin's page of them."""
