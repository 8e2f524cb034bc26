//! The table of languages. Node-kind names stay inside each language's folder.

mod c;
mod csharp;
mod ecmascript;
mod go;
mod python;
mod rust;
mod validity;

use crate::Facts;
use crate::builder::Builder;
use crate::tree::{Grammar, MAX_DEPTH};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Language {
    TypeScript,
    Tsx,
    JavaScript,
    Python,
    Go,
    Rust,
    C,
    /// A `.h` file, which is C or C++ by its content.
    Header,
    Cpp,
    CSharp,
}

/// Languages whose files can name each other's symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    EcmaScript,
    Python,
    Go,
    Rust,
    C,
    CSharp,
}

struct Row {
    language: Language,
    name: &'static str,
    family: Family,
    extensions: &'static [&'static str],
    grammar: &'static Grammar,
    lower: fn(&mut Builder),
}

#[rustfmt::skip]
static TABLE: [Row; 10] = {
    const fn row(
        language: Language, name: &'static str, family: Family, extensions: &'static [&'static str],
        grammar: &'static Grammar, lower: fn(&mut Builder),
    ) -> Row {
        Row { language, name, family, extensions, grammar, lower }
    }
    use ecmascript as es;
    [
        row(Language::TypeScript, "TypeScript", Family::EcmaScript, &["ts", "mts", "cts"], &es::TYPESCRIPT, es::lower_typescript),
        row(Language::Tsx, "TSX", Family::EcmaScript, &["tsx"], &es::TSX, es::lower_tsx),
        row(Language::JavaScript, "JavaScript", Family::EcmaScript, &["js", "jsx", "mjs", "cjs"], &es::JAVASCRIPT, es::lower_javascript),
        row(Language::Python, "Python", Family::Python, &["py", "pyi", "pyw"], &python::GRAMMAR, python::lower),
        row(Language::Go, "Go", Family::Go, &["go"], &go::GRAMMAR, go::lower),
        row(Language::Rust, "Rust", Family::Rust, &["rs"], &rust::GRAMMAR, rust::lower),
        row(Language::C, "C", Family::C, &["c"], &c::C, c::lower_c),
        row(Language::Header, "C or C++ header", Family::C, &["h"], &c::CPP, c::lower_header),
        row(Language::Cpp, "C++", Family::C, &["cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "ipp", "inl", "tpp"], &c::CPP, c::lower_cpp),
        row(Language::CSharp, "C#", Family::CSharp, &["cs", "csx"], &csharp::GRAMMAR, csharp::lower),
    ]
};

/// Room for a lowering that recurses to the full depth of a tree, in an unoptimised build.
const LOWERING_STACK: usize = MAX_DEPTH * 6 * 1024;

impl Language {
    pub fn all() -> impl Iterator<Item = Language> {
        TABLE.iter().map(|row| row.language)
    }

    pub fn from_path(path: &str) -> Option<Language> {
        let (_, extension) = path.rsplit_once('.')?;
        TABLE.iter().find(|row| row.extensions.contains(&extension)).map(|row| row.language)
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn family(self) -> Family {
        self.row().family
    }

    pub fn extensions(self) -> &'static [&'static str] {
        self.row().extensions
    }

    pub fn grammar(self) -> &'static Grammar {
        self.row().grammar
    }

    pub fn parse(self, source: &[u8]) -> Facts {
        let mut builder = Builder::new(source);
        stacker::maybe_grow(LOWERING_STACK, 2 * LOWERING_STACK, || (self.row().lower)(&mut builder));
        builder.finish()
    }

    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }
}

impl Facts {
    /// The facts of a file that is not code.
    pub fn empty() -> Facts {
        Builder::new(b"").finish()
    }
}
