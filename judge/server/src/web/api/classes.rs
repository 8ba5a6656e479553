//! Classes, their members and their gradebooks.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use contest::Roster;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{ApiJson, ApiPath, AuthUser, InClass};
use super::{Created, Routes, created, no_content};
use crate::error::Result;
use crate::model::Page;
use crate::password::derive_password;
use crate::policy::{ClassView, Gradebook, MemberView, VisibleClass};
use crate::site::{
    AccountPlan, ClassChange, ClassImport, ClassJoinRequest, DueAssignment, GradeChange,
    MAX_ROSTER_SIZE, MemberChange, NewClass,
};
use crate::web::body::BodyReader;
use crate::web::{AppState, spreadsheet};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(classes, add_class))
        .routes(routes!(class, change_class, delete_class))
        .routes(routes!(join_class))
        .routes(routes!(due_assignments))
        .routes(routes!(import_class_roster))
        .routes(routes!(members))
        .routes(routes!(save_member, remove_member))
        .routes(routes!(reset_student_password))
        .routes(routes!(gradebook))
        .routes(routes!(gradebook_csv))
        .routes(routes!(change_grade))
}

#[derive(Serialize, ToSchema)]
struct StudentPassword {
    /// It is shown only this once.
    password: String,
}

/// The classes that the caller teaches or attends. An admin gets all
#[utoipa::path(get, path = "/classes", tag = "classes", security(("token" = [])),
    responses((status = 200, body = Page<ClassView>)))]
async fn classes(State(site): AppState, AuthUser(user): AuthUser) -> Result<Json<Page<ClassView>>> {
    Ok(Json(Page::all(
        site.classes(&user)
            .await?
            .iter()
            .map(VisibleClass::view)
            .collect(),
    )))
}

/// Create a class, as an admin or as a teacher of another
#[utoipa::path(post, path = "/classes", tag = "classes", security(("token" = [])),
    request_body = NewClass, responses((status = 201, body = ClassView)))]
async fn add_class(
    State(site): AppState,
    AuthUser(user): AuthUser,
    ApiJson(class): ApiJson<NewClass>,
) -> Created<ClassView> {
    let id = site.add_class(&user, class).await?;
    Ok(created(
        site.class((&user).into(), id.as_str()).await?.view(),
    ))
}

/// A class
#[utoipa::path(get, path = "/classes/{class}", tag = "classes", security(("token" = [])),
    params(("class" = String, Path)), responses((status = 200, body = ClassView)))]
async fn class(InClass(class): InClass) -> Json<ClassView> {
    Json(class.view())
}

/// Change a class's title, its code, or who sees its grades
#[utoipa::path(patch, path = "/classes/{class}", tag = "classes", security(("token" = [])),
    params(("class" = String, Path)), request_body = ClassChange, responses((status = 200, body = ClassView)))]
async fn change_class(
    State(site): AppState,
    InClass(class): InClass,
    ApiJson(change): ApiJson<ClassChange>,
) -> Result<Json<ClassView>> {
    site.change_class(class.teacher()?, change).await?;
    Ok(Json(
        site.class(class.viewer(), class.slug().as_str())
            .await?
            .view(),
    ))
}

/// Delete a class that has no assignments
#[utoipa::path(delete, path = "/classes/{class}", tag = "classes", security(("token" = [])),
    params(("class" = String, Path)), responses((status = 204)))]
async fn delete_class(State(site): AppState, InClass(class): InClass) -> Result<StatusCode> {
    site.delete_class(class.teacher()?).await.map(no_content)
}

/// Join the class that has a code
#[utoipa::path(post, path = "/me/classes", tag = "classes", security(("token" = [])),
    request_body = ClassJoinRequest, responses((status = 200, body = ClassView)))]
async fn join_class(
    State(site): AppState,
    AuthUser(user): AuthUser,
    ApiJson(request): ApiJson<ClassJoinRequest>,
) -> Result<Json<ClassView>> {
    let id = site.join_class(&user, request).await?;
    Ok(Json(site.class((&user).into(), id.as_str()).await?.view()))
}

/// What the caller can still hand in, the earliest deadline first
#[utoipa::path(get, path = "/me/assignments", tag = "classes", security(("token" = [])),
    responses((status = 200, body = Page<DueAssignment>)))]
async fn due_assignments(
    State(site): AppState,
    AuthUser(user): AuthUser,
) -> Result<Json<Page<DueAssignment>>> {
    site.due_assignments(&user).await.map(Page::all).map(Json)
}

/// Add students from a CSV file, and create the accounts that are missing
#[utoipa::path(post, path = "/classes/{class}/roster", tag = "classes", security(("token" = [])),
    params(("class" = String, Path)), request_body(content = String, content_type = "text/csv"),
    responses((status = 200, body = ClassImport),
        (status = 207, body = ClassImport, description = "The accounts are created, but the class is unchanged")))]
async fn import_class_roster(
    State(site): AppState,
    InClass(class): InClass,
    request: Request,
) -> Result<(StatusCode, Json<ClassImport>)> {
    let teacher = class.teacher()?;
    let body = BodyReader::new(request, "the roster", MAX_ROSTER_SIZE)?;
    let roster = Roster::read("the roster", &body.bytes().await?)?;
    let plan = AccountPlan::new(&roster, &protocol::random_hex(32)?)?;
    let outcome = site.import_class_roster(teacher, &plan).await?;
    let status = if outcome.error.is_some() {
        StatusCode::MULTI_STATUS
    } else {
        StatusCode::OK
    };
    Ok((
        status,
        Json(ClassImport::new(class.slug().clone(), plan, outcome)),
    ))
}

/// The teachers and the students
#[utoipa::path(get, path = "/classes/{class}/members", tag = "classes", security(("token" = [])),
    params(("class" = String, Path)), responses((status = 200, body = Page<MemberView>)))]
async fn members(State(site): AppState, InClass(class): InClass) -> Result<Json<Page<MemberView>>> {
    site.class_members(class.teacher()?)
        .await
        .map(Page::all)
        .map(Json)
}

/// Add an existing account as a student or a teacher, or change a member
#[utoipa::path(put, path = "/classes/{class}/members/{name}", tag = "classes", security(("token" = [])),
    params(("class" = String, Path), ("name" = String, Path)), request_body = Option<MemberChange>, responses((status = 204)))]
async fn save_member(
    State(site): AppState,
    InClass(class): InClass,
    ApiPath((_, name)): ApiPath<(String, String)>,
    ApiJson(change): ApiJson<Option<MemberChange>>,
) -> Result<StatusCode> {
    site.save_class_member(class.teacher()?, &name, change.unwrap_or_default())
        .await
        .map(no_content)
}

/// Take someone out of a class, or as a student leave it. They keep their account and their submissions
#[utoipa::path(delete, path = "/classes/{class}/members/{name}", tag = "classes", security(("token" = [])),
    params(("class" = String, Path), ("name" = String, Path)), responses((status = 204)))]
async fn remove_member(
    State(site): AppState,
    InClass(class): InClass,
    ApiPath((_, name)): ApiPath<(String, String)>,
) -> Result<StatusCode> {
    site.remove_class_member(&class, &name)
        .await
        .map(no_content)
}

/// Give a new password to an account that the class's roster created
#[utoipa::path(post, path = "/classes/{class}/members/{name}/password", tag = "classes", security(("token" = [])),
    params(("class" = String, Path), ("name" = String, Path)), responses((status = 200, body = StudentPassword)))]
async fn reset_student_password(
    State(site): AppState,
    InClass(class): InClass,
    ApiPath((_, name)): ApiPath<(String, String)>,
) -> Result<Json<StudentPassword>> {
    let password = derive_password(&protocol::random_hex(32)?, &name);
    site.reset_student_password(class.teacher()?, &name, &password)
        .await?;
    Ok(Json(StudentPassword { password }))
}

/// Students by assignments, with a total. A student gets their own row, unless the class shows grades
#[utoipa::path(get, path = "/classes/{class}/gradebook", tag = "classes", security(("token" = [])),
    params(("class" = String, Path)), responses((status = 200, body = Gradebook)))]
async fn gradebook(State(site): AppState, InClass(class): InClass) -> Result<Json<Gradebook>> {
    site.gradebook(&class, false).await.map(Json)
}

/// The same, for a spreadsheet
#[utoipa::path(get, path = "/classes/{class}/gradebook.csv", tag = "classes", security(("token" = [])),
    params(("class" = String, Path)), responses((status = 200, description = "CSV in UTF-8")))]
async fn gradebook_csv(State(site): AppState, InClass(class): InClass) -> Result<Response> {
    spreadsheet::gradebook(&site, &class).await
}

/// Give one student an extension, or set their grade by hand
#[utoipa::path(patch, path = "/classes/{class}/gradebook/{contest}/{name}", tag = "classes", security(("token" = [])),
    params(("class" = String, Path), ("contest" = String, Path), ("name" = String, Path)), request_body = GradeChange, responses((status = 204)))]
async fn change_grade(
    State(site): AppState,
    InClass(class): InClass,
    ApiPath((_, assignment, name)): ApiPath<(String, String, String)>,
    ApiJson(change): ApiJson<GradeChange>,
) -> Result<StatusCode> {
    site.change_grade(class.teacher()?, &assignment, &name, change)
        .await
        .map(no_content)
}
