// Talks to the command. Addresses are relative, so each of them holds the page's secret.

import { state, update } from "./state.js";

export function listen() {
  const events = new EventSource("events");
  events.onmessage = (event) => {
    /** @type {Partial<State>} */
    const news = JSON.parse(event.data);
    // The command waits for this before it exits.
    if (news.ending?.staysUp === false) events.close();
    update(state.isCutOff ? { ...news, isCutOff: false } : news);
  };
  // The command has most likely gone, and its port may become another program's, so only the reader tries again.
  events.onerror = () => {
    events.close();
    update({ isCutOff: true });
  };
}

/**
 * Gives why it was refused, or else nothing.
 * @param {string} path
 * @param {unknown} [body]
 */
export async function post(path, body) {
  try {
    const response = await fetch(path, { method: "POST", body: JSON.stringify(body) });
    return response.ok ? "" : await response.text();
  } catch {
    return "The command could not be reached.";
  }
}

/**
 * Gives none once the command has ended, and the file then stays plain.
 * @param {number} position
 * @returns {Promise<Coloured[]>}
 */
export async function fetchColours(position) {
  if (state.isCutOff || state.ending?.staysUp === false) return [];
  try {
    return await (await fetch(`colours/${position}`)).json();
  } catch {
    return [];
  }
}
