//! The types that JSDoc comments give to JavaScript.

use super::calls::is_among;
use super::{Lowering, is_word_byte};
use crate::model::*;
use crate::tree::Node;

/// A type that is nested deeper than this is unknown.
const MAX_NESTING: usize = 16;
/// A comment's later tags are ignored.
const MAX_TAGS: usize = 256;

pub(super) type Tags = Vec<Tag>;

/// `@title {ty} name`, where the last two may be empty.
#[derive(Clone, Copy)]
pub(super) struct Tag {
    title: Span,
    ty: Span,
    name: Span,
    is_optional: bool,
}

/// The unread rest of a comment or of a type.
struct Reader<'s> {
    source: &'s [u8],
    rest: Span,
}

impl Reader<'_> {
    fn peek(&self) -> Option<u8> {
        (!self.rest.is_empty()).then(|| self.source[self.rest.start as usize])
    }

    fn take_while(&mut self, mut accepts: impl FnMut(u8) -> bool) -> Span {
        let start = self.rest.start;
        while self.peek().is_some_and(&mut accepts) {
            self.rest.start += 1;
        }
        Span::new(start, self.rest.start)
    }

    /// Takes `text` if it is next after any blanks.
    fn eat(&mut self, text: &str) -> bool {
        self.take_while(|byte| byte.is_ascii_whitespace());
        let is_next = self.source[self.rest.range()].starts_with(text.as_bytes());
        self.rest.start += if is_next { text.len() as u32 } else { 0 };
        is_next
    }

    fn word(&mut self) -> Span {
        self.eat("");
        self.take_while(is_word_byte)
    }

    /// All before the `close` that matches an `open` just taken.
    fn enclosed(&mut self, open: u8, close: u8) -> Span {
        let mut depth = 1;
        let inside = self.take_while(|byte| {
            depth += i32::from(byte == open) - i32::from(byte == close);
            depth > 0
        });
        self.rest.start = self.rest.end.min(inside.end + 1);
        inside
    }

    fn tag(&mut self) -> Option<Tag> {
        self.take_while(|byte| byte != b'@');
        self.eat("@").then_some(())?;
        let title = self.take_while(is_word_byte);
        let ty = if self.eat("{") { self.enclosed(b'{', b'}') } else { Span::default() };
        let is_optional = self.eat("[") || self.source[ty.range()].ends_with(b"=");
        Some(Tag { title, ty, name: self.take_while(|byte| is_word_byte(byte) || byte == b'.'), is_optional })
    }
}

impl<'s> Lowering<'_, 's> {
    pub(super) fn jsdoc_before(&self, node: Node) -> Tags {
        if !self.is_javascript || !self.text(Span::new(0, node.start())).trim_ascii_end().ends_with(b"*/") {
            return Tags::new();
        }
        let mut starting_here =
            std::iter::successors(Some(node), |inner| inner.parent().filter(|outer| outer.start() == node.start()));
        starting_here.find_map(Node::previous_sibling).map_or_else(Tags::new, |comment| self.tags(comment))
    }

    fn tags(&self, comment: Node) -> Tags {
        let mut reader =
            self.reader(if self.text(comment).starts_with(b"/**") { comment.span() } else { Span::default() });
        std::iter::from_fn(|| reader.tag()).take(MAX_TAGS).collect()
    }

    fn reader(&self, rest: Span) -> Reader<'s> {
        Reader { source: self.builder.source(), rest }
    }

    fn titled(&self, tags: &[Tag], titles: &[&str]) -> Tags {
        tags.iter().copied().filter(|tag| is_among(self.text(tag.title), titles)).collect()
    }

    pub(super) fn jsdoc_type(&mut self, tags: &Tags, titles: &[&str]) -> ExprId {
        self.titled(tags, titles).first().map_or(ExprId::UNKNOWN, |tag| self.written_type(tag.ty))
    }

    /// The type of a parameter, and whether it is optional. One that is destructured is known by its position.
    pub(super) fn jsdoc_parameter(&mut self, tags: &Tags, parameter: Node, pattern: Node) -> (ExprId, bool) {
        let mut tags = self.titled(tags, &["param", "arg", "argument"]);
        tags.retain(|tag| !self.text(tag.name).contains(&b'.'));
        let siblings = parameter.parent().into_iter().flat_map(Node::children);
        let tag = match pattern.is_leaf() {
            true => tags.into_iter().find(|tag| self.text(tag.name) == self.text(pattern)),
            false => {
                tags.into_iter().zip(siblings).find(|(_, other)| other.span() == parameter.span()).map(|pair| pair.0)
            }
        };
        match tag {
            Some(tag) => (self.written_type(tag.ty), tag.is_optional),
            None => (self.declared_type(pattern, parameter), false),
        }
    }

    pub(super) fn jsdoc_templates(&mut self, tags: &Tags) {
        for tag in self.titled(tags, &["template"]) {
            let bound = self.written_type(tag.ty);
            let mut reader = self.reader(Span::new(tag.name.start, self.builder.source().len() as u32));
            while let Some(name) = Some(reader.word()).filter(|name| !name.is_empty()) {
                let def = self.builder.define(name, DefKind::TypeParameter);
                self.builder.def_mut(def).ty = bound;
                if !reader.eat(",") {
                    break;
                }
            }
        }
    }

    /// Defines each `@typedef` of the file, with its `@property` tags.
    pub(super) fn jsdoc_typedefs(&mut self, root: Node) {
        if memchr::memmem::find(self.builder.source(), b"@typedef").is_none() {
            return;
        }
        for comment in root.descendants().filter(|node| node.is_extra()) {
            let tags = self.tags(comment);
            let groups: Vec<_> = tags.chunk_by(|_, next| self.text(next.title) != b"typedef").collect();
            for group in groups {
                if self.text(group[0].title) == b"typedef" && !group[0].name.is_empty() {
                    self.typedef(group[0], self.titled(group, &["property", "prop"]));
                }
            }
        }
    }

    fn typedef(&mut self, tag: Tag, properties: Tags) {
        let is_import = self.text(tag.ty).starts_with(b"import(") && !self.text(tag.ty).contains(&b'<');
        let kind = match properties.is_empty() {
            true if is_import => DefKind::Import,
            true => DefKind::TypeAlias,
            false => DefKind::Interface,
        };
        let def = self.builder.define(tag.name, kind);
        self.flag(def, Flags::EXPORTED);
        match kind {
            DefKind::Import => self.builder.def_mut(def).value = self.written_type(tag.ty),
            DefKind::TypeAlias => self.builder.def_mut(def).ty = self.written_type(tag.ty),
            _ => {
                self.builder.open(ScopeKind::Type, Some(def));
                for property in properties {
                    let field = self.builder.define(property.name, DefKind::Field);
                    self.builder.def_mut(field).ty = self.written_type(property.ty);
                }
                self.builder.close();
            }
        }
    }

    fn written_type(&mut self, text: Span) -> ExprId {
        self.read_union(&mut self.reader(text), 0)
    }

    fn read_union(&mut self, reader: &mut Reader, depth: usize) -> ExprId {
        let mut alternatives = Vec::new();
        while depth < MAX_NESTING && (alternatives.is_empty() || reader.eat("|") || reader.eat("&")) {
            while ["...", "?", "!", "readonly "].iter().any(|prefix| reader.eat(prefix)) {}
            let mut ty = self.read_operand(reader, depth + 1);
            while reader.eat("[]") {
                ty = self.builder.builtin("Array", vec![ty]);
            }
            alternatives.push(ty);
        }
        self.builder.either(alternatives)
    }

    fn read_operand(&mut self, reader: &mut Reader, depth: usize) -> ExprId {
        if reader.eat("(") {
            let mut inside = self.reader(reader.enclosed(b'(', b')'));
            return if reader.eat("=>") { ExprId::UNKNOWN } else { self.read_union(&mut inside, depth) };
        }
        if reader.eat("typeof ") {
            let value = self.read_path(reader, Space::Value);
            return self.wrap(value, Expr::TypeOf);
        }
        let base = self.read_path(reader, Space::Type);
        if !reader.eat("<") {
            return base;
        }
        let mut arguments = vec![self.read_union(reader, depth).into()];
        while reader.eat(",") {
            arguments.push(self.read_union(reader, depth).into());
        }
        reader.eat(">");
        self.wrap(base, |base| Expr::Generic { base, arguments })
    }

    fn read_path(&mut self, reader: &mut Reader, space: Space) -> ExprId {
        let first = reader.word();
        let mut path = match self.text(first) {
            b"" | b"Object" | b"Function" | b"function" | b"this" => ExprId::UNKNOWN,
            b"import" if reader.eat("(") => {
                let quoted = reader.enclosed(b'(', b')');
                self.builder.module(Span::new(quoted.start + 1, quoted.end.max(quoted.start + 2) - 1))
            }
            keyword => self.primitive(keyword).unwrap_or_else(|| self.builder.name(first, space)),
        };
        while reader.eat(".") {
            let name = reader.word();
            if !name.is_empty() {
                path = self.builder.member(path, name, Access::Path(space));
            }
        }
        path
    }
}
