//! HTTP Basic.

use crate::common::site::PASSWORD;
use crate::*;

fn status(site: &ContestSite, name: &str, password: &str) -> u16 {
    let header = format!(
        "Basic {}",
        BASE64_STANDARD.encode(format!("{name}:{password}"))
    );
    let response = (site.visitor).send(
        "GET",
        &format!("{CUP}/account"),
        &[("authorization", &header)],
        b"",
    );
    response.unwrap().status
}

#[test]
fn a_remembered_password_ends_with_a_new_one_or_with_the_account() {
    let (site, ann, _) = cup(json!({}));
    assert_eq!(
        [
            status(&site, "ann", PASSWORD),
            status(&site, "bob", PASSWORD)
        ],
        [200; 2]
    );
    let account = ann.clics("/account");
    assert_eq!([&account["type"], &account["team_id"]], ["team", "1"]);
    let mut command = site.site.command("user password ann --password-stdin");
    common::CommandOutput::run(&mut command, b"a new: password\n").expect(0, &[]);
    assert!(
        site.admin
            .call("PATCH", "/admin/users/bob", json!({ "disabled": true }))
            .status
            < 300
    );
    assert_eq!(
        [
            status(&site, "ann", PASSWORD),
            status(&site, "bob", PASSWORD)
        ],
        [401, 403]
    );
    assert_eq!(status(&site, "ann", "a new: password"), 200);
    assert_eq!(status(&site, "nobody", PASSWORD), 401);
}

#[test]
fn a_remembered_password_is_no_way_round_the_limit_on_guesses() {
    let (site, ..) = cup(json!({}));
    common::for_each_parallel(vec![(); 20], 20, |()| {
        assert_eq!(status(&site, "ann", PASSWORD), 200)
    });
    let mut guesses = (0..40).map(|_| status(&site, "ann", "a wrong guess"));
    assert_eq!(guesses.find(|&status| status != 401), Some(429));
    assert_eq!(status(&site, "ann", PASSWORD), 429);
}
