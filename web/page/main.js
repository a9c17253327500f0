// Starts each part of the page, then listens to the command. Parts are told of a change in the order in which they start.

import { startAnswers } from "./answers.js";
import { startCards } from "./cards.js";
import { startDiff } from "./diff.js";
import { startDock } from "./dock.js";
import { startFilters } from "./filters.js";
import { startHeader } from "./header.js";
import { startKeyboard } from "./keyboard.js";
import { startOffers } from "./offers.js";
import { startOverview } from "./overview.js";
import { listen } from "./server.js";
import { startSidebar } from "./sidebar.js";

startAnswers();
startHeader();
startOverview();
startDiff();
startFilters();
startCards();
startSidebar();
startOffers();
startDock();
startKeyboard();
listen();
