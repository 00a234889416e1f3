"""The pages for visitors and participants."""
