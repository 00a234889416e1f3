"""The pages. Views are thin: parse, call a service, render."""
