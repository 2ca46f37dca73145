//! Follows every link within the built site, to its file and to its heading.
//! Links to other sites are left alone, since the build uses no network.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::author::Problems;
use crate::course::Course;
use crate::{files, markdown};

pub fn check(course: &Course, site: &str, problems: &mut Problems) -> Result<()> {
    let mut pages = BTreeMap::new();
    for path in files::walk(&course.root, site)?.into_iter().filter(|p| p.ends_with(".html")) {
        let html = course.read(&path)?;
        pages.insert(path, html);
    }
    for (page, html) in &pages {
        for link in attributes(html, "href").chain(attributes(html, "src")) {
            let (path, fragment) = link.split_once('#').unwrap_or((link, ""));
            if path.contains(':') {
                continue;
            }
            let file = match path {
                "" => page.clone(),
                _ => markdown::resolve(page, &decode(path)),
            };
            let fragment = decode(fragment);
            let lacks_heading = |html: &String| !attributes(html, "id").any(|id| id == fragment);
            if !course.has(&file) {
                problems.add(page, format!("the link to {link} leads to no file"));
            } else if !fragment.is_empty() && pages.get(&file).is_some_and(lacks_heading) {
                problems.add(page, format!("the link to {link} leads to no heading"));
            }
        }
    }
    Ok(())
}

/// The values of one attribute. In text and code `<` is escaped, so only real tags are seen.
fn attributes<'a>(html: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    let start = format!(" {name}=\"");
    html.split('<').skip(1).filter_map(move |rest| {
        let (tag, _) = rest.split_once('>')?;
        Some(tag.split_once(&start)?.1.split_once('"')?.0)
    })
}

/// Undoes percent-encoding, which a Spanish heading's accents get.
fn decode(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&part.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(part.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_file_or_heading_is_reported_and_an_accented_one_is_found() {
        let root = tempfile::tempdir().unwrap();
        let links = r##"<a href="b.html#a%C3%B1o"></a><a href="https://example.com/x"></a>
            <code>&lt;a href="shown.html"&gt;</code><a href="b.html#gone"></a><img src="../i.svg">"##;
        files::write(&root.path().join("site/en/a.html"), links).unwrap();
        files::write(&root.path().join("site/en/b.html"), r#"<h2 id="año">"#).unwrap();

        let mut problems = Problems::default();
        check(&Course::open(root.path()).unwrap(), "site", &mut problems).unwrap();
        let found: Vec<_> = problems.0.iter().map(|p| console::strip_ansi_codes(p)).collect();
        let expected = [
            "site/en/a.html: the link to b.html#gone leads to no heading",
            "site/en/a.html: the link to ../i.svg leads to no file",
        ];
        assert_eq!(found, expected);
    }
}
