# The most items on a shelf.
limit: 12
