import { log } from "./log";

export const LIMIT = 12;

// Counts items.
export const count = (items: Item[]) => {
  const total = items.length;
  if(total > LIMIT) {
    log({
      total,
    });
  }
};

interface Item {
  size: Size;
}

enum Size {
  Small,
}

export class Shelf {
  onEmpty = function () {};

  @logged
  private async restock(item: Item) {
    each(item, (part) => {
      log(part);
    });
  }
}

namespace Stock {
  export function* all() {}
}
