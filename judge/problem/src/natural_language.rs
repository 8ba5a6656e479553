//! Compares the tags of human languages, to choose a statement or a title for a reader.

/// A tag in lower case with hyphens. Chinese is reduced to its script, which a region implies.
pub fn normalize(tag: &str) -> String {
    let tag = tag.to_ascii_lowercase().replace('_', "-");
    let has = |subtag| tag.split('-').any(|it| it == subtag);
    if primary(&tag) != "zh" {
        tag
    } else if !has("hans") && ["hant", "tw", "hk", "mo"].into_iter().any(has) {
        "zh-hant".into()
    } else {
        "zh-hans".into()
    }
}

fn primary(tag: &str) -> &str {
    tag.split('-').next().unwrap_or_default()
}

/// How well a text in one language serves a reader of another: more is better, and `None` not at all.
pub fn closeness(wanted: &str, offered: &str) -> Option<u8> {
    let [reader, text] = [wanted, offered].map(normalize);
    let is_exact = wanted.eq_ignore_ascii_case(offered);
    (primary(&reader) == primary(&text)).then(|| u8::from(is_exact) + u8::from(reader == text))
}

/// The first of the items that are closest to the wanted language, if any is in that language.
pub fn closest<'a, T>(wanted: &str, items: impl IntoIterator<Item = (&'a str, T)>) -> Option<T> {
    let rated = (items.into_iter()).filter_map(|(tag, it)| Some((closeness(wanted, tag)?, it)));
    let best = rated.min_by_key(|(rating, _)| std::cmp::Reverse(*rating));
    best.map(|(_, item)| item)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_other_chinese_script_comes_before_another_language() {
        let choose =
            |wanted, tags: &[&'static str]| closest(wanted, tags.iter().map(|&it| (it, it)));
        assert_eq!(choose("zh-Hant", &["en", "zh", "zh_TW"]), Some("zh_TW"));
        assert_eq!(choose("zh-Hans", &["en", "zh-HK", "zh"]), Some("zh"));
        assert_eq!(choose("zh-Hant", &["en", "zh"]), Some("zh"));
        assert_eq!(choose("pt-BR", &["pt", "pt-br"]), Some("pt-br"));
        assert_eq!(choose("de", &["en", "zh"]), None);
    }
}
