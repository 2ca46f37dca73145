//! Follows every link within the built site, to its file and to its heading.
//! Links to other sites are left alone, since the build uses no network.

use std::collections::BTreeMap;

use anyhow::Result;
use percent_encoding::percent_decode_str;

use crate::problems::Problems;
use xtask::course::Course;
use xtask::files;

use crate::markdown;

/// What a page points at, and what can be pointed at in it.
struct Page {
    links: Vec<String>,
    ids: Vec<String>,
}

pub fn check(course: &Course, site: &str, problems: &mut Problems) -> Result<()> {
    let mut pages = BTreeMap::new();
    for path in files::walk(&course.root, site)?.into_iter().filter(|p| p.ends_with(".html")) {
        let page = Page::parse(&course.read(&path)?)?;
        pages.insert(path, page);
    }
    for (page, Page { links, .. }) in &pages {
        for link in links {
            let (path, fragment) = link.split_once('#').unwrap_or((link, ""));
            if path.contains(':') {
                continue;
            }
            let [path, fragment] =
                [path, fragment].map(|s| percent_decode_str(s).decode_utf8_lossy());
            let file = if path.is_empty() { page.clone() } else { markdown::resolve(page, &path) };
            let lacks_heading = |target: &Page| !target.ids.iter().any(|id| *id == fragment);
            if !course.has(&file) {
                problems.add(page, format!("the link to {link} leads to no file"));
            } else if !fragment.is_empty() && pages.get(&file).is_some_and(lacks_heading) {
                problems.add(page, format!("the link to {link} leads to no heading"));
            }
        }
    }
    Ok(())
}

impl Page {
    fn parse(html: &str) -> Result<Self> {
        let dom = tl::parse(html, tl::ParserOptions::default())?;
        let values = |name: &'static str| {
            let tags = dom.nodes().iter().filter_map(tl::Node::as_tag);
            tags.filter_map(move |tag| {
                Some(tag.attributes().get(name)??.as_utf8_str().into_owned())
            })
        };
        Ok(Self {
            links: values("href").chain(values("src")).collect(),
            ids: values("id").collect(),
        })
    }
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
