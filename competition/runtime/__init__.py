"""What every server process starts with: Django, the log, connections and the queue's transport."""
