"""What is left out of a folder of footage, by the browser and the command line alike."""

NOT_FOOTAGE = r"(^thumbs\.db|\.(exe|dll|ini|inf|txt|log|xml|json|csv|pdf|html?|idx|srt|smi|md5|sha256))$"
"""What recorders and systems put beside footage. Any other file is sent, and refused if it must be."""
