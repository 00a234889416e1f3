"""The Holdout server. Nothing is imported here, so that the offline commands never load Django."""
