//! `--web`. `server` speaks plain HTTP. The others drive headless Chromium, and run only with `--include-ignored`.

mod chromium;
mod flows;
mod hostile;
mod large;
mod race;
mod served;
mod server;
