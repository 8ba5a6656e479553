//! The HTML sanitiser, which is the last step to a page and the one on which its safety rests.

use std::collections::HashSet;

use ammonia::{Builder, UrlRelative};

use crate::elements::{BLOCKS, CLASSES, INLINE, MATH, attributes};
use crate::target::Target;

/// Removes everything that `elements` does not list.
pub fn sanitise(html: &str) -> String {
    sanitise_with_images(html, Vec::new())
}

/// Also replaces each `src` that is an index into `images` by that URL, which is trusted.
pub fn sanitise_with_images(html: &str, images: Vec<String>) -> String {
    let elements = || [BLOCKS, INLINE, MATH].into_iter().flatten().copied();
    let set = |names: &[&'static str]| names.iter().copied().collect::<HashSet<_>>();
    let tag_attributes = elements().map(|name| (name, set(attributes(name))));
    Builder::empty()
        .tags(elements().collect())
        .generic_attributes(HashSet::new())
        .tag_attributes(tag_attributes.collect())
        .allowed_classes(elements().map(|name| (name, set(CLASSES))).collect())
        .url_schemes(set(&["http", "https", "mailto", "data"]))
        .url_relative(UrlRelative::PassThrough)
        .link_rel(Some("noopener noreferrer nofollow"))
        .attribute_filter(move |_, attribute, value| {
            if attribute == "src"
                && let Some(url) = value
                    .parse()
                    .ok()
                    .and_then(|index: usize| images.get(index))
            {
                return Some(url.clone().into());
            }
            let is_data = || value.trim().to_ascii_lowercase().starts_with("data:");
            let allowed = match attribute {
                "href" => !is_data(),
                "src" => !is_data() || matches!(Target::of(value), Target::Embedded(_)),
                _ => true,
            };
            allowed.then_some(value.into())
        })
        .clean(html)
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sanitiser_needs_no_help() {
        let html = r#"<script>x</script><p id=a style="top:0" onclick=x>a</p><form><input></form><img src="data:image/svg+xml,x"><a href="data:text/html,x">b</a><a href="javascript:x">c</a>"#;
        let link = r#"<a rel="noopener noreferrer nofollow">"#;
        assert_eq!(
            sanitise(html),
            format!("<p>a</p><img>{link}b</a>{link}c</a>")
        );
    }

    #[test]
    fn every_class_has_a_style() {
        let css = include_str!("../../server/assets/render.css");
        for class in CLASSES {
            assert!(css.contains(&format!(".{class}")), "{class}");
        }
    }
}
