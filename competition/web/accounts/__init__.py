"""Pages about accounts. Signing up and in, and passwords, are django-allauth's."""
