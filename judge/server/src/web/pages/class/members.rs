//! A class's members, its roster, and the slips with their passwords.

use askama::Template;
use axum::extract::Request;

use super::{TeacherPage, address};
use crate::error::{Result, SiteError};
use crate::password::derive_password;
use crate::policy::{MemberView, VisibleClass};
use crate::site::{AddedAccount, ClassImport, MAX_ROSTER_SIZE, MemberChange};
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::PagePath;
use crate::web::pages::form::Form;
use crate::web::pages::format::sentence;
use crate::web::pages::response::{PageResult, form_page, no_store, page, redirect};
use crate::web::pages::roster::RosterUpload;

type MemberPath = PagePath<(String, String)>;

#[derive(Template)]
#[template(path = "class/members.html")]
struct MembersPage<'a> {
    context: &'a PageContext,
    class: &'a VisibleClass,
    members: Vec<MemberView>,
    form: &'a Form,
    error: Option<&'a SiteError>,
}

async fn members_page(
    context: &PageContext,
    class: &VisibleClass,
    form: &Form,
    error: Option<&SiteError>,
) -> PageResult {
    let mut members = context.site.class_members(class.teacher()?).await?;
    members.sort_by_key(|member| !member.teacher);
    let template = MembersPage {
        context,
        class,
        members,
        form,
        error,
    };
    form_page(&template, error)
}

pub async fn list(TeacherPage(context, class): TeacherPage) -> PageResult {
    members_page(&context, &class, &Form::default(), None).await
}

pub async fn add(TeacherPage(context, class): TeacherPage, request: Request) -> PageResult {
    let form = Form::short(&context, request).await?;
    // Someone who is a member already keeps what this form leaves blank.
    let given = |name| Some(form.text(name).to_owned()).filter(|it| !it.trim().is_empty());
    let change = MemberChange {
        display_name: given("display_name"),
        student_id: given("student_id"),
        teacher: form.flag("teacher"),
    };
    let add = (context.site).save_class_member(class.teacher()?, form.text("name"), change);
    match add.await {
        Ok(()) => Ok(redirect(&context, &address(&class, "/members?saved=1"))),
        Err(error) => members_page(&context, &class, &form, Some(&error)).await,
    }
}

#[derive(Template)]
#[template(path = "class/slips.html")]
struct SlipsPage<'a> {
    context: &'a PageContext,
    class: &'a VisibleClass,
    added: &'a [AddedAccount],
    /// Absent after the reset of a password.
    import: Option<&'a ClassImport>,
}

pub async fn upload(TeacherPage(context, class): TeacherPage, request: Request) -> PageResult {
    let mut form = RosterUpload::read_form(&context, request).await?;
    let import = async {
        let upload = RosterUpload::take(&context, &mut form)?;
        let plan = upload.plan()?;
        let import = context.site.import_class_roster(class.teacher()?, &plan);
        let outcome = upload.once(&context, import).await?;
        Result::<_>::Ok(ClassImport::new(class.slug().clone(), plan, outcome))
    };
    match import.await {
        Ok(import) => page(&SlipsPage {
            context: &context,
            class: &class,
            added: &import.added,
            import: Some(&import),
        })
        .map(no_store),
        Err(error) => members_page(&context, &class, &form, Some(&error)).await,
    }
}

#[derive(Template)]
#[template(path = "class/member.html")]
struct MemberPage<'a> {
    context: &'a PageContext,
    class: &'a VisibleClass,
    member: &'a MemberView,
    form: &'a Form,
    error: Option<&'a SiteError>,
}

/// The member that a page's path names.
struct Member<'a> {
    context: &'a PageContext,
    class: &'a VisibleClass,
    view: MemberView,
}

impl<'a> Member<'a> {
    async fn load(TeacherPage(context, class): &'a TeacherPage, name: &str) -> Result<Self> {
        let teacher = class.teacher()?;
        let view = teacher.member(context.site.class_member(teacher, name).await?);
        Ok(Self {
            context,
            class,
            view,
        })
    }

    /// `sent` is the form of the details, if it was that which was refused.
    fn page(&self, sent: Option<&Form>, error: Option<&SiteError>) -> PageResult {
        let mut stored = Form::default();
        stored.set_some("display_name", self.view.display_name.as_ref());
        stored.set_some("student_id", self.view.student_id.as_ref());
        stored.set_flag("teacher", self.view.teacher);
        let template = MemberPage {
            context: self.context,
            class: self.class,
            member: &self.view,
            form: sent.unwrap_or(&stored),
            error,
        };
        form_page(&template, error)
    }
}

pub async fn show(page: TeacherPage, PagePath((_, name)): MemberPath) -> PageResult {
    Member::load(&page, &name).await?.page(None, None)
}

pub async fn change(
    page: TeacherPage,
    PagePath((_, name)): MemberPath,
    request: Request,
) -> PageResult {
    let TeacherPage(context, class) = &page;
    let form = Form::short(context, request).await?;
    let member = Member::load(&page, &name).await?;
    let change = MemberChange {
        display_name: form.optional("display_name").map(Into::into),
        student_id: form.optional("student_id").map(Into::into),
        teacher: Some(form.flag("teacher") == Some(true)),
    };
    let save = (context.site).save_class_member(class.teacher()?, &name, change);
    match save.await {
        Ok(()) => Ok(redirect(context, &address(class, "/members?saved=1"))),
        Err(error) => member.page(Some(&form), Some(&error)),
    }
}

pub async fn remove(
    page: TeacherPage,
    PagePath((_, name)): MemberPath,
    request: Request,
) -> PageResult {
    let TeacherPage(context, class) = &page;
    let form = Form::short(context, request).await?;
    let remove = async {
        let remove = context.site.remove_class_member(class, &name);
        remove.await.map(|()| address(class, "/members?removed=1"))
    };
    match form.once(context, remove).await {
        Ok(address) => Ok(redirect(context, &address)),
        Err(error) => Member::load(&page, &name).await?.page(None, Some(&error)),
    }
}

pub async fn reset_password(
    teacher_page: TeacherPage,
    PagePath((_, name)): MemberPath,
    request: Request,
) -> PageResult {
    let TeacherPage(context, class) = &teacher_page;
    let identity = Form::short(context, request).await?.identity(context)?;
    let member = Member::load(&teacher_page, &name).await?;
    let password = derive_password(&identity.secret(64), &name);
    let reset = async {
        let reset = (context.site).reset_student_password(class.teacher()?, &name, &password);
        reset.await.map(|()| String::new())
    };
    if let Err(error) = identity.once(context, reset).await {
        return member.page(None, Some(&error));
    }
    let account = AddedAccount {
        name: member.view.name,
        display_name: member.view.display_name,
        team: None,
        password,
    };
    page(&SlipsPage {
        context,
        class,
        added: &[account],
        import: None,
    })
    .map(no_store)
}
