"""The workbench's pages. What they change, they change through the API."""
