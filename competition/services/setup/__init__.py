"""Making a competition, changing its rules, opening, closing and deleting it."""
