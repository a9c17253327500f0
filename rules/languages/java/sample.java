// Holds items.
class Shelf {}
