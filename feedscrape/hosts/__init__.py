"""The programs that run feedscrape: how to call it from each, and Awasu's plugin."""
