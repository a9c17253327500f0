from functools import cache

LIMIT = 12


# Holds items.
class Shelf:
    @cache
    def count(self):
        total = 0
        return total


async def restock(shelf):
    pass
