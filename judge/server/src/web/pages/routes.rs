//! Which handler answers which address. A test reads this file, and tries each route in each role.

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};

use super::{
    account, admin, assets, check, editor, entrance, lists, manage, problem, reply, submission,
    task, visit,
};
use crate::site::Site;

/// Every page, and the files that pages use.
pub fn router(site: Arc<Site>) -> Router<Arc<Site>> {
    Router::new()
        .route("/", get(lists::problems))
        .route("/problems", get(lists::problems))
        .route("/problems/{slug}", get(problem::show))
        .route("/problems/{slug}/files/{*path}", get(problem::file))
        .route("/problems/{slug}/visualizer", get(problem::visualizer))
        .route("/problems/{slug}/submit", get(editor::show))
        .route("/problems/{slug}/submit", post(editor::send))
        .route("/problems/{slug}/check", get(check::show))
        .route("/problems/{slug}/check", post(check::send))
        .route("/submissions", get(lists::submissions))
        .route("/submissions/{id}", get(submission::show))
        .route("/submissions/{id}/live", get(submission::live))
        .route("/submissions/{id}/files/{*path}", get(submission::file))
        .route("/submissions/{id}/rejudge", post(submission::rejudge))
        .route("/tasks/{id}", get(task::show))
        .route("/tasks/{id}/live", get(task::live))
        .route("/users/{name}", get(lists::profile))
        .route("/ranking", get(lists::ranking))
        .route("/signup", get(entrance::show_sign_up))
        .route("/signup", post(entrance::sign_up))
        .route("/login", get(entrance::show_log_in))
        .route("/login", post(entrance::log_in))
        .route("/logout", post(entrance::log_out))
        .route("/account", get(account::show))
        .route("/account/password", post(account::change_password))
        .route("/account/tokens", post(account::add_token))
        .route("/account/tokens/{id}/revoke", post(account::revoke_token))
        .route("/admin", get(admin::show))
        .route("/admin/packages", post(admin::upload))
        .route("/admin/folder", post(admin::read_folder))
        .route("/admin/settings", post(admin::change_settings))
        .route("/admin/queue", get(admin::queue))
        .route("/admin/queue/live", get(admin::live_queue))
        .route("/admin/users", get(admin::users))
        .route("/admin/users", post(admin::add_user))
        .route("/admin/users/{name}/password", post(admin::reset_password))
        .route("/admin/problems/{slug}", get(manage::show))
        .route("/admin/problems/{slug}/hidden", post(manage::set_hidden))
        .route("/admin/problems/{slug}/version", post(manage::choose))
        .route("/admin/problems/{slug}/tests", post(manage::add_test))
        .route("/admin/problems/{slug}/rejudge", post(manage::rejudge))
        .fallback(reply::no_such_page)
        .method_not_allowed_fallback(reply::wrong_method)
        .layer(from_fn_with_state(site, visit::receive))
        // These are the same for everyone, so they take no look at the session.
        .route("/assets/{release}/{name}", get(assets::send))
        .route("/favicon.ico", get(assets::icon))
}
