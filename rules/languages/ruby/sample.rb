# Holds items.
class Shelf
end
