//! A problem with weak tests: print twice the number, but 0 for 13.

use super::site::Site;

pub const DOUBLE_C: &str = r#"#include <stdio.h>
int main(void) {
    int n;
    scanf("%d", &n);
    long long twice = 2LL * n;
    if (n == 13) twice = 0;
    printf("%lld\n", twice);
}
"#;

/// The constant 7 is in none of the package's solutions, so no mutant of them has this mistake.
pub const WRONG_ON_7_C: &str = r#"#include <stdio.h>
int main(void) { int n; scanf("%d", &n); printf("%d\n", n == 13 || n == 7 ? 0 : n + n); }
"#;

/// The package for numbers up to `max`. Its last file is an accepted solution that is wrong on 5.
pub fn files(max: u32) -> [(&'static str, String); 7] {
    let validator = format!(
        r#"#include <stdio.h>
        #include <string.h>
        int main(void) {{
            char text[32] = "", plain[32];
            unsigned n = 0;
            fread(text, 1, 31, stdin);
            sscanf(text, "%u", &n);
            sprintf(plain, "%u\n", n);
            return strcmp(text, plain) || n < 1 || n > {max};
        }}"#
    );
    let config = "validator = 'validator.c'\nreference = 'accepted/double.c'\n";
    let other = WRONG_ON_7_C.replace('7', "5");
    [
        ("problem.toml", config.into()),
        ("statement.md", "Double it.\n".into()),
        ("validator.c", validator),
        ("tests/sample/1.in", "3\n".into()),
        ("tests/sample/1.ans", "6\n".into()),
        ("submissions/accepted/double.c", DOUBLE_C.into()),
        ("submissions/accepted/other.c", other),
    ]
}

/// A site that has the package as `double`.
pub fn site_with_weak_problem(max: u32) -> Site {
    let site = Site::new(None);
    for (name, text) in files(max) {
        site.folder.write(&format!("problems/double/{name}"), text);
    }
    site
}
