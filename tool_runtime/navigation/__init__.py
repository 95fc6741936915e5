"""Finding the moment in long video, and looking at it closely."""
