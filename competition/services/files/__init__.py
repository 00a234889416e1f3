"""The stored files that rows refer to: split folders and uploads."""
