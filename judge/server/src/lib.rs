//! The online judge's server. A request passes `web`, `site` and `store` in this order, and
//! [`policy`] turns what the store returns into what the caller may see.

mod error;
pub mod manage;
pub mod model;
mod password;
pub mod policy;
pub mod serve;
mod site;
mod store;
mod web;

pub use error::SiteError;
pub use site::Config;
pub use store::DatabaseLocation;
pub use web::{clics_routes, page_routes};
