# Holds items.
defmodule Shelf do
end
