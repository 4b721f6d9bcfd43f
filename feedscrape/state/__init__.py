"""What feedscrape remembers between runs, in one SQLite file."""
