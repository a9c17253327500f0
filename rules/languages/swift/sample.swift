// Holds items.
struct Shelf {}
