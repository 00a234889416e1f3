"""An organiser's pages: the guided set-up of a draft, and the dashboard of a running competition."""
