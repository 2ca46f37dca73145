//! What is read from a page: its fenced blocks, its links and its lists.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use relative_path::RelativePath;

pub struct Block {
    /// The line of the opening fence, from 1.
    pub line: usize,
    /// The first word after the fence, such as `rust`.
    pub language: String,
    /// The path in a `<!-- from: path -->` line just above.
    pub from: Option<String>,
    pub text: String,
}

/// `[text](target)` or `![text](target)`.
pub struct Link<'a> {
    pub line: usize,
    pub is_image: bool,
    /// As Markdown.
    pub text: &'a str,
    pub target: String,
    span: Range<usize>,
}

fn events(page: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    Parser::new_ext(page, Options::ENABLE_TABLES).into_offset_iter()
}

fn line_at(page: &str, offset: usize) -> usize {
    page[..offset].matches('\n').count() + 1
}

pub fn blocks(page: &str) -> Vec<Block> {
    let (mut blocks, mut from, mut events) = (Vec::new(), None, events(page));
    while let Some((event, span)) = events.next() {
        match event {
            Event::Html(html) => from = source_in(&html),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let text = events.by_ref().map_while(|(event, _)| match event {
                    Event::Text(text) => Some(text.into_string()),
                    _ => None,
                });
                blocks.push(Block {
                    line: line_at(page, span.start),
                    language: info.split([',', ' ']).next().unwrap_or_default().to_owned(),
                    from: from.take(),
                    text: text.collect(),
                });
            }
            Event::Start(_) => from = None,
            _ => {}
        }
    }
    blocks
}

fn source_in(comment: &str) -> Option<String> {
    let inside = comment.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
    Some(inside.trim().strip_prefix("from:")?.trim().to_owned())
}

/// The list items between this heading and the next, as Markdown, each on one line.
pub fn items_under(page: &str, heading: &str) -> Vec<String> {
    let (mut items, mut is_under) = (Vec::new(), false);
    for (event, span) in events(page) {
        let mut words = page[span].split_whitespace().skip(1);
        match event {
            Event::Start(Tag::Heading { .. }) => is_under = words.by_ref().eq(heading.split(' ')),
            Event::Start(Tag::Item) if is_under => items.push(words.collect::<Vec<_>>().join(" ")),
            _ => {}
        }
    }
    items
}

/// Of a picture inside a link, only the picture is given, so that no two links overlap.
pub fn links(page: &str) -> Vec<Link<'_>> {
    let mut links = Vec::new();
    let mut open: Option<Link> = None;
    for (event, span) in events(page) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let (line, is_image) =
                    (line_at(page, span.start), page[span.start..].starts_with('!'));
                open =
                    Some(Link { line, is_image, text: "", target: dest_url.into_string(), span });
            }
            Event::End(TagEnd::Link | TagEnd::Image) => links.extend(open.take()),
            _ => {
                if let Some(link) = &mut open {
                    let after_bracket = link.span.start + 1 + usize::from(link.is_image);
                    link.text = &page[after_bracket..span.end];
                }
            }
        }
    }
    links
}

/// The page with each link replaced by what `rewrite` returns for it, if anything.
pub fn rewrite_links(page: &str, rewrite: impl Fn(&Link) -> Option<String>) -> String {
    let mut rewritten = page.to_owned();
    // From the end, so that the earlier spans stay true.
    for link in links(page).iter().rev() {
        if let Some(replacement) = rewrite(link) {
            rewritten.replace_range(link.span.clone(), &replacement);
        }
    }
    rewritten
}

impl Link<'_> {
    /// The file that this link on `page` leads to, as a path from the root, and the `#fragment`.
    /// `None` for another site or a place on the same page.
    pub fn destination(&self, page: &str) -> Option<(String, &str)> {
        let (path, fragment) =
            self.target.split_at(self.target.find('#').unwrap_or(self.target.len()));
        (!path.is_empty() && !path.contains(':')).then(|| (resolve(page, path), fragment))
    }

    pub fn leading_to(&self, target: &str) -> String {
        let bang = if self.is_image { "!" } else { "" };
        format!("{bang}[{}]({target})", self.text)
    }
}

/// Where `relative` leads from the file `origin`. Steps above the root stay, as `..`.
pub fn resolve(origin: &str, relative: &str) -> String {
    let folder = RelativePath::new(origin).parent().unwrap_or(RelativePath::new(""));
    folder.join_normalized(relative).into_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_rewritten_in_prose_only() {
        let page = "a [`x[0]`\ny](b.md#c) `[no](no)` ![é](i.svg)\n\n```text\n[no](no)\n```\n";
        let rewritten = rewrite_links(page, |link| {
            let (path, fragment) = link.destination("d/page.md")?;
            Some(link.leading_to(&format!("{path}{fragment}@{}", link.line)))
        });
        let expected =
            "a [`x[0]`\ny](d/b.md#c@1) `[no](no)` ![é](d/i.svg@2)\n\n```text\n[no](no)\n```\n";
        assert_eq!(rewritten, expected);
    }

    #[test]
    fn a_source_comment_belongs_to_the_next_block_only() {
        let page = "<!-- from: a.rs -->\n````rust,ignore\n```\n````\n```text\nx\n```\n";
        let found: Vec<_> = blocks(page)
            .into_iter()
            .map(|block| (block.line, block.language, block.from, block.text))
            .collect();
        let expected = [
            (2, "rust".into(), Some("a.rs".into()), "```\n".into()),
            (5, "text".into(), None, "x\n".into()),
        ];
        assert_eq!(found, expected);
    }
}
