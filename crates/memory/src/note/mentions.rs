//! The links that a note makes: wiki links, also in its properties, and Markdown links. Code holds none.

use std::ops::Range;

use bincode::{Decode, Encode};
use pulldown_cmark::{Event, Parser, Tag};

use super::Note;

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Link {
    /// Without its `|alias`. A `#heading` stays, since a title may have a `#` too.
    pub(crate) target: String,
    /// A Markdown link starts from its own folder, and a wiki link from the vault.
    pub(crate) is_markdown: bool,
}

impl Note {
    pub(crate) fn links(&self) -> Vec<Link> {
        let (mut links, mut code) = (Vec::new(), Vec::<Range<usize>>::new());
        if self.body().contains(['`', '(', '~', '\t']) || self.body().contains("    ") || self.body().contains("]:") {
            for (event, range) in Parser::new(self.body()).into_offset_iter() {
                match event {
                    Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => code.push(range),
                    Event::Start(Tag::Link { dest_url, .. }) => links.extend(Link::markdown(&dest_url)),
                    _ => {}
                }
            }
        }
        let is_prose =
            |at: &usize| code.get(code.partition_point(|range| range.end <= *at)).is_none_or(|next| *at < next.start);
        links.extend(wiki_links(self.body()).filter(|(at, _)| is_prose(at)).map(|(_, link)| link));
        let properties = self.front_matter.clone().map_or("", |range| &self.text[range]);
        links.extend(wiki_links(properties).map(|(_, link)| link));
        links
    }
}

impl Link {
    /// From what stands between the brackets, or from a name that a user gives with or without them.
    pub(crate) fn wiki(text: &str) -> Link {
        let text = text.trim();
        let inner = text.strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]")).unwrap_or(text);
        // In a table the bar is escaped.
        let target = inner.split('|').next().unwrap_or(inner).trim_end_matches('\\').trim();
        Link { target: target.to_owned(), is_markdown: false }
    }

    /// Its target without a heading or an extension.
    pub(crate) fn name(&self) -> &str {
        super::without_extension(self.target.split('#').next().unwrap_or_default().trim_end())
    }

    fn markdown(address: &str) -> Option<Link> {
        let target = percent_encoding::percent_decode_str(address.split('#').next()?).decode_utf8_lossy();
        (!target.is_empty() && !address.contains(':')).then(|| Link { target: target.into(), is_markdown: true })
    }
}

fn wiki_links(text: &str) -> impl Iterator<Item = (usize, Link)> {
    text.match_indices("]]").filter_map(|(end, _)| {
        let before = text[..end].rsplit(['\n', ']']).next()?;
        let (_, inner) = before.rsplit_once("[[")?;
        Some((end - inner.len(), Link::wiki(inner)))
    })
}
