"""Reading the files that people bring, and writing split folders."""
