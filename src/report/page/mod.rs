//! What the browser's page shows, as JSON. It holds no HTML. `web/types.d.ts` describes the same shapes.

pub mod diff;
pub mod markdown;
pub mod review;
