//! The two things that are read from a page: its fenced blocks and its inline links.

use std::ops::Range;

pub struct Block<'a> {
    /// The line of the opening fence, from 1.
    pub line: usize,
    /// The first word after the fence, such as `rust`.
    pub language: &'a str,
    /// The path in a `<!-- from: path -->` line just above.
    pub from: Option<&'a str>,
    pub lines: Vec<&'a str>,
}

/// `[text](target)` or `![text](target)`.
pub struct Link<'a> {
    pub line: usize,
    pub is_image: bool,
    pub text: &'a str,
    pub target: &'a str,
    span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Line<'a> {
    Prose,
    Opening { info: &'a str },
    Code,
    Closing,
}

fn classify(page: &str) -> impl Iterator<Item = (&str, Line<'_>)> {
    let mut open_fence: Option<&str> = None;
    page.lines().map(move |line| {
        let trimmed = line.trim();
        let info = trimmed.trim_start_matches(if trimmed.starts_with('~') { '~' } else { '`' });
        let fence = &trimmed[..trimmed.len() - info.len()];
        let kind = match open_fence {
            Some(open) if fence.starts_with(open) && info.is_empty() => {
                open_fence = None;
                Line::Closing
            }
            Some(_) => Line::Code,
            None if fence.len() >= 3 && !info.contains('`') => {
                open_fence = Some(fence);
                Line::Opening { info: info.trim() }
            }
            None => Line::Prose,
        };
        (line, kind)
    })
}

pub fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut from) = (Vec::<Block>::new(), None);
    for (number, (line, kind)) in (1..).zip(classify(page)) {
        match kind {
            Line::Opening { info } => blocks.push(Block {
                line: number,
                language: info.split([',', ' ']).next().unwrap_or_default(),
                from: from.take(),
                lines: Vec::new(),
            }),
            Line::Code => blocks.last_mut().into_iter().for_each(|b| b.lines.push(line)),
            Line::Prose if !line.trim().is_empty() => from = comment(line, "from"),
            Line::Prose | Line::Closing => {}
        }
    }
    blocks
}

/// The value of a line such as `<!-- from: value -->`.
fn comment<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let inside = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
    Some(inside.trim().strip_prefix(key)?.strip_prefix(':')?.trim())
}

/// The page with each link replaced by what `rewrite` returns for it, if anything.
/// Code is left alone, and a link's text may run over a line end.
pub fn rewrite_links(page: &str, mut rewrite: impl FnMut(&Link) -> Option<String>) -> String {
    let lines: Vec<_> = classify(page).collect();
    let is_prose = |(line, kind): &(&str, Line)| *kind == Line::Prose && !line.trim().is_empty();
    let (mut result, mut first_line) = (String::new(), 1);
    for group in lines.chunk_by(|a, b| is_prose(a) == is_prose(b)) {
        let text: String = group.iter().flat_map(|(line, _)| [line, "\n"]).collect();
        let mut copied = 0;
        if is_prose(&group[0]) {
            for link in links(&text, first_line) {
                if let Some(replacement) = rewrite(&link) {
                    result.extend([&text[copied..link.span.start], &replacement]);
                    copied = link.span.end;
                }
            }
        }
        result += &text[copied..];
        first_line += group.len();
    }
    result
}

fn links(paragraph: &str, first_line: usize) -> Vec<Link<'_>> {
    let (mut found, mut openings, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(offset) = paragraph[at..].find(['`', '\\', '[', ']']) {
        let start = at + offset;
        let rest = &paragraph[start + 1..];
        at = start + 1;
        match paragraph.as_bytes()[start] {
            b'\\' => at += rest.chars().next().map_or(0, char::len_utf8),
            b'`' => {
                at += rest.len() - rest.trim_start_matches('`').len();
                let ticks = &paragraph[start..at];
                at += paragraph[at..].find(ticks).map_or(0, |end| end + ticks.len());
            }
            b'[' => openings.push(start),
            _ => {
                let inside = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'));
                if let (Some(opening), Some((inside, _))) = (openings.pop(), inside) {
                    let is_image = paragraph[..opening].ends_with('!');
                    at += inside.len() + 2;
                    // What encloses a link is not taken for one, so spans never overlap.
                    openings.clear();
                    found.push(Link {
                        line: first_line + paragraph[..opening].matches('\n').count(),
                        is_image,
                        text: &paragraph[opening + 1..start],
                        target: inside.split_whitespace().next().unwrap_or_default(),
                        span: opening - usize::from(is_image)..at,
                    });
                }
            }
        }
    }
    found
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
    let mut parts: Vec<&str> = origin.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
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
            .map(|block| (block.line, block.language, block.from, block.lines))
            .collect();
        let expected = [(2, "rust", Some("a.rs"), vec!["```"]), (5, "text", None, vec!["x"])];
        assert_eq!(found, expected);
    }
}
