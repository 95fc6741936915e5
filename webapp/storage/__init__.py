"""Where the site's files are kept: in the home itself, or in an S3 bucket, with copies in each machine's home."""
