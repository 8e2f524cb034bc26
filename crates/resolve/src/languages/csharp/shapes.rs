//! How C# looks where it defines a name.

use crate::shape::{Shape, has_word};

pub(super) const TYPE_OR_NAMESPACE: Shape = Shape {
    label: "type or namespace",
    fits: |site| {
        let is_after_keyword = site.follows_word(&["class", "struct", "interface", "enum", "record"]);
        let may_be_after_one = b"@/".contains(&site.last_byte()) || site.line().trim_ascii().is_empty();
        let keywords = ["class", "struct", "interface", "enum", "record"];
        is_after_keyword
            || has_word(site.statement(), &["delegate", "namespace"])
            || may_be_after_one && has_word(site.statement(), &keywords)
    },
};

/// Its first parameter has `this`, or it stands in an `extension` block.
pub(super) const EXTENSION: Shape = Shape {
    label: "extension",
    fits: |site| {
        let head = site.after.split(|byte| b";{".contains(byte)).next().unwrap_or_default();
        let opens_block = |line: &[u8]| line.trim_ascii_start().starts_with(b"extension");
        site.last_byte() != b'.' && (has_word(head, &["this"]) || site.lines_above().any(opens_block))
    },
};
