//! `--web`. `server` speaks plain HTTP. The others drive headless Chromium, and run only with `--ignored`.

mod chromium;
mod flows;
mod hostile;
mod large;
mod race;
mod served;
mod server;
