//! The pages.

use std::sync::Arc;

use axum::Router;

use crate::site::Site;

pub fn router() -> Router<Arc<Site>> {
    Router::new()
}
