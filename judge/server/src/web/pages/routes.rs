//! The table of the pages' routes.

use std::sync::Arc;

use axum::Router;
use axum::handler::Handler;
use axum::http::Method;
use axum::middleware::from_fn_with_state;
use axum::routing::{self, MethodRouter};

use super::{
    account, admin, admin_problem, admin_queue, admin_users, assets, auth, background_job, check,
    contest, editor, extract, hardening, jury, language, lists, organiser, problem, response,
    submission,
};
use crate::site::Site;

struct Route(Method, &'static str, MethodRouter<Arc<Site>>);

fn get<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<Site>>) -> Route {
    Route(Method::GET, path, routing::get(handler))
}

fn post<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<Site>>) -> Route {
    Route(Method::POST, path, routing::post(handler))
}

#[rustfmt::skip]
fn contest_staff_pages() -> Vec<Route> {
    vec![
        get("/admin/contests", organiser::create::list),
        get("/admin/contests/new", organiser::create::show),
        post("/admin/contests/new", organiser::create::add),
        get("/admin/contests/{contest}", organiser::manage::show),
        post("/admin/contests/{contest}", organiser::manage::save),
        post("/admin/contests/{contest}/steps", organiser::manage::take_step),
        post("/admin/contests/{contest}/jury", organiser::manage::name_jury),
        post("/admin/contests/{contest}/delete", organiser::manage::delete),
        get("/admin/contests/{contest}/teams", organiser::teams::list),
        post("/admin/contests/{contest}/teams", organiser::teams::add),
        post("/admin/contests/{contest}/teams/{team}/remove", organiser::teams::remove),
        post("/admin/contests/{contest}/roster", organiser::teams::upload),
        get("/contests/{contest}/jury", jury::overview::show),
        post("/contests/{contest}/jury", jury::overview::announce),
        get("/contests/{contest}/jury/live", jury::overview::live),
        get("/contests/{contest}/jury/questions/{question}", jury::overview::question),
        post("/contests/{contest}/jury/questions/{question}", jury::overview::answer),
        get("/contests/{contest}/jury/teams", jury::teams::list),
        get("/contests/{contest}/jury/teams/{team}", jury::teams::show),
        post("/contests/{contest}/jury/teams/{team}", jury::teams::change),
        post("/contests/{contest}/jury/submissions/{submission}", jury::ruling::ignore),
        get("/contests/{contest}/jury/balloons", jury::balloons::show),
        post("/contests/{contest}/jury/balloons", jury::balloons::mark),
        get("/contests/{contest}/jury/balloons/live", jury::balloons::live),
        get("/contests/{contest}/jury/rejudge", jury::rejudge::show),
        post("/contests/{contest}/jury/rejudge", jury::rejudge::start),
        get("/contests/{contest}/jury/rejudge/live", jury::rejudge::live),
        post("/contests/{contest}/jury/rejudge/{number}", jury::rejudge::decide),
        get("/contests/{contest}/jury/similarity", jury::similarity::show),
        post("/contests/{contest}/jury/similarity", jury::similarity::start),
        get("/contests/{contest}/jury/similarity/live", jury::similarity::live),
        get("/contests/{contest}/jury/similarity/{a}/{b}", jury::similarity::pair),
        get("/contests/{contest}/jury/audit", jury::audit::show),
    ]
}

#[rustfmt::skip]
fn class_pages() -> Vec<Route> {
    use super::class::{assignment_form, grade, gradebook, list, members, overview};
    vec![
        get("/classes", list::show),
        post("/classes", list::add),
        post("/account/classes", list::join),
        get("/classes/{class}", overview::show),
        post("/classes/{class}", overview::change),
        post("/classes/{class}/delete", overview::delete),
        post("/classes/{class}/roster", members::upload),
        get("/classes/{class}/members", members::list),
        post("/classes/{class}/members", members::add),
        get("/classes/{class}/members/{name}", members::show),
        post("/classes/{class}/members/{name}", members::change),
        post("/classes/{class}/members/{name}/password", members::reset_password),
        post("/classes/{class}/members/{name}/remove", members::remove),
        get("/classes/{class}/assignments/new", assignment_form::show_new),
        post("/classes/{class}/assignments/new", assignment_form::add),
        get("/classes/{class}/assignments/{contest}", assignment_form::show),
        post("/classes/{class}/assignments/{contest}", assignment_form::save),
        post("/classes/{class}/assignments/{contest}/delete", assignment_form::delete),
        get("/classes/{class}/gradebook", gradebook::show),
        get("/classes/{class}/gradebook.csv", gradebook::csv),
        get("/classes/{class}/gradebook/{contest}/{name}", grade::show),
        post("/classes/{class}/gradebook/{contest}/{name}", grade::change),
    ]
}

fn all_pages() -> impl Iterator<Item = Route> {
    pages()
        .into_iter()
        .chain(contest_staff_pages())
        .chain(class_pages())
}

fn pages() -> Vec<Route> {
    let mut routes = vec![
        get("/", lists::problems),
        get("/problems", lists::problems),
        get("/problems/{slug}", problem::show),
        get("/problems/{slug}/files/{*path}", problem::file),
        get("/problems/{slug}/visualizer", problem::visualizer),
        get("/problems/{slug}/submit", editor::show),
        post("/problems/{slug}/submit", editor::send),
        get("/problems/{slug}/check", check::show),
        post("/problems/{slug}/check", check::send),
        get("/submissions", lists::submissions),
        get("/submissions/{id}", submission::show),
        get("/submissions/{id}/live", submission::live),
        get("/submissions/{id}/files/{*path}", submission::file),
        post("/submissions/{id}/rejudge", submission::rejudge),
        post("/submissions/{id}/inspect", submission::inspect),
        post("/submissions/{id}/search", submission::find_failing_input),
        get("/tasks/{id}", background_job::show),
        get("/tasks/{id}/live", background_job::live),
        get("/tasks/{id}/files/{file}", background_job::file),
        get("/users/{name}", lists::profile),
        get("/ranking", lists::ranking),
        get("/language", language::choose),
        get("/signup", auth::show_sign_up),
        post("/signup", auth::sign_up),
        get("/login", auth::show_log_in),
        post("/login", auth::log_in),
        post("/logout", auth::log_out),
        get("/account", account::show),
        post("/account/password", account::change_password),
        post("/account/tokens", account::add_token),
        post("/account/tokens/{id}/revoke", account::revoke_token),
        get("/admin", admin::show),
        post("/admin/packages", admin::upload),
        post("/admin/folder", admin::scan_folder),
        post("/admin/settings", admin::change_settings),
        get("/admin/queue", admin_queue::show),
        get("/admin/queue/live", admin_queue::live),
        post("/admin/jobs/{id}/cancel", admin_queue::cancel),
        get("/admin/users", admin_users::list),
        post("/admin/users", admin_users::add),
        get("/admin/users/{name}", admin_users::show),
        post("/admin/users/{name}", admin_users::change),
        post("/admin/users/{name}/password", admin_users::reset_password),
        post("/admin/users/{name}/delete", admin_users::delete),
        get("/admin/problems/{slug}", admin_problem::show),
        post("/admin/problems/{slug}/hidden", admin_problem::change),
        post("/admin/problems/{slug}/version", admin_problem::change),
        post("/admin/problems/{slug}/settings", admin_problem::change),
        post("/admin/problems/{slug}/delete", admin_problem::delete),
        get(
            "/admin/problems/{slug}/versions/{number}",
            admin_problem::download_version,
        ),
        post(
            "/admin/problems/{slug}/versions/{number}/delete",
            admin_problem::delete_version,
        ),
        post("/admin/problems/{slug}/tests", admin_problem::add_test),
        post("/admin/problems/{slug}/harden", hardening::start),
        post("/admin/tasks/{id}/tests", hardening::add_tests),
        post("/admin/problems/{slug}/rejudge", admin_problem::rejudge),
    ];
    routes.extend(contest_pages());
    routes
}

#[rustfmt::skip]
fn contest_pages() -> Vec<Route> {
    use contest::{clarifications, heading, overview, reveal, scoreboard, submissions};
    vec![
        get("/contests", overview::list),
        get("/contests/{contest}", overview::show),
        get("/contests/{contest}/live", heading::live),
        post("/contests/{contest}/join", overview::join),
        post("/contests/{contest}/leave", overview::leave),
        post("/contests/{contest}/start", overview::start),
        get("/contests/{contest}/problems/{label}", problem::show),
        get("/contests/{contest}/problems/{label}/files/{*path}", problem::file),
        get("/contests/{contest}/problems/{label}/visualizer", problem::visualizer),
        get("/contests/{contest}/problems/{label}/submit", editor::show),
        post("/contests/{contest}/problems/{label}/submit", editor::send),
        get("/contests/{contest}/problems/{label}/check", check::show),
        post("/contests/{contest}/problems/{label}/check", check::send),
        get("/contests/{contest}/submissions", submissions::show),
        get("/contests/{contest}/submissions/live", submissions::live),
        get("/contests/{contest}/clarifications", clarifications::show),
        post("/contests/{contest}/clarifications", clarifications::ask),
        get("/contests/{contest}/clarifications/live", clarifications::live),
        get("/contests/{contest}/scoreboard", scoreboard::show),
        get("/contests/{contest}/scoreboard/live", scoreboard::live),
        get("/contests/{contest}/scoreboard.csv", scoreboard::csv),
        get("/contests/{contest}/reveal", reveal::show),
    ]
}

/// These are the same for everyone, so no session is looked up for them.
fn static_files() -> Vec<Route> {
    vec![
        get("/assets/{release}/{name}", assets::send),
        get("/favicon.ico", assets::icon),
    ]
}

/// The method and the path of every route outside the API. A test tries each in each role.
pub fn page_routes() -> Vec<(Method, &'static str)> {
    let routes = all_pages().chain(static_files());
    routes.map(|route| (route.0, route.1)).collect()
}

pub fn router(site: Arc<Site>) -> Router<Arc<Site>> {
    let add = |router: Router<_>, Route(_, path, handler)| router.route(path, handler);
    let router = (all_pages().fold(Router::new(), add))
        .fallback(response::no_such_page)
        .method_not_allowed_fallback(extract::wrong_method)
        .layer(from_fn_with_state(site, extract::with_context));
    static_files().into_iter().fold(router, add)
}
