"""What every server process starts with: Django, the environment, the log, connections and the queue's transport."""
