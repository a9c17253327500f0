// The change, file by file, and the places in it where findings go.

import { byId, fill } from "./dom.js";
import { FileView } from "./file.js";
import { scrollTo } from "./scroll.js";
import { state, watch } from "./state.js";

/** Once this many rows are open, further files start closed. */
const MAX_OPEN_ROWS = 20_000;

/** @type {Map<string, FileView>} */
const views = new Map();

export function startDiff() {
  watch(["change"], () => {
    // A page that connects again is sent the same change.
    if (views.size > 0) return;
    let room = MAX_OPEN_ROWS;
    for (const [position, file] of state.change?.files.entries() ?? []) {
      const view = new FileView(file, position);
      views.set(file.path, view);
      const rows = file.hunks.flat().length;
      if (rows <= room) {
        room -= rows;
        view.open();
      }
    }
    const elements = [...views.values()].map((view) => view.element);
    fill(byId("files"), elements);
  });
}

/**
 * A file that is not in the diff gets an empty view, at the end.
 * @param {string} path
 */
export function viewOf(path) {
  let view = views.get(path);
  if (!view) {
    view = new FileView({ path, oldPath: null, status: "not in the diff", hunks: [] }, null);
    view.open();
    views.set(path, view);
    byId("files").append(view.element);
  }
  return view;
}

/**
 * Scrolls to a line and marks it, or else to its file, if the diff has that.
 * @param {Place} place
 */
export function reveal({ file, side, line }) {
  const view = views.get(file);
  if (!view) return;
  view.open();
  const row = view.row(side, line);
  mark(row);
  scrollTo(row ?? view.element);
}

/** @param {HTMLElement | undefined} row */
export function mark(row) {
  document.querySelector(".row.marked")?.classList.remove("marked");
  row?.classList.add("marked");
}
