//! Getting a repository ready for reviews: `scaffold` writes its files, and `doctor` checks them and the credentials.

pub mod doctor;
mod pipeline;
pub mod plan;
mod product;
pub mod scaffold;
mod slips;
mod workflow;
