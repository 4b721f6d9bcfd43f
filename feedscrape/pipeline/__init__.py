"""Joins the stages into a run. `scrape.py` shows the whole flow."""
