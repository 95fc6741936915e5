"""Every change that an annotator can make to a sheet. The editor's keys and the API send the same ones."""
