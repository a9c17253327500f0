//! The dialog in a browser. The page's own files are in `web/page/`.

mod board;
mod desk;
mod gate;
mod keys;
mod mirror;
mod page;
mod question;
mod server;
mod workers;

pub use self::mirror::Mirror;
pub use self::page::{Page, Shown};
pub use self::server::serve;
pub use self::workers::Worker;
