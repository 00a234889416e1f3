"""The stored files that rows refer to: split folders, uploads and their parsed predictions."""
