//! Contests on a site, through the API.

mod classes;
#[path = "../common/mod.rs"]
mod common;
mod feedback;
mod jury;
mod lifecycle;
mod participation;

use serde_json::Value;

/// Runs each test on SQLite and on PostgreSQL.
macro_rules! on_both {
    ($($test:ident),+ $(,)?) => {
        mod on_sqlite {$(
            #[test]
            fn $test() {
                super::$test(&crate::common::contest::ContestSite::new(None));
            }
        )+}

        #[test]
        #[ignore = "needs PostgreSQL"]
        fn on_postgres() {
            let postgres = crate::common::postgres::Postgres::start();
            $(
                let database = postgres.database(&stringify!($test)[..20]);
                $test(&crate::common::contest::ContestSite::new(Some(database)));
            )+
        }
    };
}
use on_both;

/// One field of each item of a list.
fn column(list: &Value, field: &str) -> Value {
    let items = list.get("items").unwrap_or(list).as_array().unwrap();
    items.iter().map(|item| item[field].clone()).collect()
}
