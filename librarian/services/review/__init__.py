"""The one presenter: every title, choice, preview and message of the review, for the screens to draw.

A field named `advice` holds our own words, in which `<accept>` stands for a screen's key. Every other string
may hold a user's text, and is drawn as it is.
"""
