"""What a shell script did, as far as its text and its result tell. Nothing here runs anything."""
