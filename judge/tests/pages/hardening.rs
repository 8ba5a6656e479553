//! An admin finds what a problem's tests miss, and adds the tests.

use crate::browser::{HEADLINE, authenticate};
use crate::chromium::Chromium;
use crate::common::weak::{WRONG_ON_7_C, site_with_weak_problem};

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn the_report_links_a_failing_submission_and_its_button_adds_the_tests() {
    let site = site_with_weak_problem(16);
    let server = site.serve("");
    site.account("admin");
    let student = server.api(&site.account("student"));
    student.submit_and_wait("double", "c", WRONG_ON_7_C);
    let browser = Chromium::start(server.url()).await;
    browser.open("/login?next=/admin/problems/double").await;
    authenticate(&browser, "admin").await;
    browser.inspect("harden-form").await;
    browser.click("button", "Start the search").await;
    browser.wait_for_text(HEADLINE, "solutions disagree").await;
    (browser.wait_for_text("a[href='/submissions/1']", "Submission 1")).await;
    browser.wait_for_text(".diff ins", "").await;
    browser.inspect("hardened").await;
    browser.click("button", "Add the found tests").await;
    browser.wait_for_text(HEADLINE, "Tests added").await;
    browser.inspect("found-tests-added").await;
}
