"""What an admin needs to keep a site running."""
