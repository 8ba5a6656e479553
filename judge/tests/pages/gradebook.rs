//! The gradebook of a whole course, in a browser.

use serde_json::json;

use crate::browser::authenticate;
use crate::chromium::Chromium;
use crate::classes::ClassApp;
use crate::common::contest::from_now;

/// Scrolls the table to its middle, and says of a name, a total and a title whether it is on top.
const STAY_IN_VIEW_JS: &str = "const box = document.querySelector('.gradebook');
    box.scrollIntoView(); box.scrollTo((box.scrollWidth - box.clientWidth) / 2, 1000);
    const { left, right, top } = box.getBoundingClientRect();
    const at = (x, y, selector) => document.elementFromPoint(x, y).closest(selector) !== null;
    return [box.scrollLeft > 0, at(left + 9, top + 200, 'tbody th'),
        at(right - 9, top + 200, 'td:last-child'), at((left + right) / 2, top + 9, 'thead')]";

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn names_titles_and_totals_stay_in_view_with_60_students_and_20_assignments() {
    let it = ClassApp::new();
    let rows = String::from_iter((3..=60).map(|n| format!("s{n},Student number {n},2024{n:04}\n")));
    let roster = format!("name,display_name,student_id\n{rows}");
    let file = [("roster", "class.csv", roster.as_bytes())];
    (it.teacher.upload("/classes/cs1/roster", &[], &file)).assert_contains(200, &[]);
    for n in 2..=20 {
        let homework = json!({
            "id": format!("hw{n}"), "title": format!("Week {n}: sums and more sums"), "class": "cs1",
            "scoring": "homework", "problems": ["sum"], "due": from_now(n * 7200),
        });
        it.api.create("/admin/contests", homework);
        let grade = [("score", "87.5"), ("reason", "Oral"), ("extension", "1h")];
        let path = format!("/classes/cs1/gradebook/hw{n}/s{}", n + 1);
        it.teacher.post(&path, &grade).redirect_target();
    }
    let browser = Chromium::start(it.app.server.url()).await;
    browser.open("/login?next=/classes/cs1/gradebook").await;
    authenticate(&browser, "teacher").await;
    let cells = "return document.querySelectorAll('.gradebook td a[href]').length";
    assert_eq!(browser.script(cells).await, 60 * 20);
    browser.inspect("class-gradebook-large").await;
    for width in [375, 1200] {
        browser.resize(width, 760);
        let in_view = browser.script(STAY_IN_VIEW_JS).await;
        assert_eq!(in_view, json!([true, true, true, true]), "{width}");
    }
}
