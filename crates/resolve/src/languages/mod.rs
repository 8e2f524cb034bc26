//! Each language's own rules: where its imports lead, and how it looks names up.

mod c;
mod csharp;
mod ecmascript;
mod go;
mod namespaces;
mod python;
mod rules;
mod rust;

use std::sync::OnceLock;

use graphflow_index::{FileId, Snapshot};
use graphflow_syntax::Family;

pub(crate) use self::rules::{Dialect, Locator, Rules};

/// The rules of every language, with what they have learnt of one snapshot.
pub(crate) struct Languages([(Family, Box<dyn Rules>, OnceLock<FileId>); 6]);

impl Default for Languages {
    fn default() -> Languages {
        fn row<R: Rules + Default + 'static>(family: Family) -> (Family, Box<dyn Rules>, OnceLock<FileId>) {
            (family, Box::<R>::default(), OnceLock::new())
        }
        Languages([
            row::<ecmascript::EcmaScript>(Family::EcmaScript),
            row::<python::Python>(Family::Python),
            row::<go::Go>(Family::Go),
            row::<rust::Rust>(Family::Rust),
            row::<c::C>(Family::C),
            row::<csharp::CSharp>(Family::CSharp),
        ])
    }
}

impl Languages {
    pub(crate) fn rules(&self, family: Family) -> &dyn Rules {
        &*self.row(family).1
    }

    pub(crate) fn prelude(&self, snapshot: &Snapshot, family: Family) -> FileId {
        let (_, rules, file) = self.row(family);
        *file.get_or_init(|| snapshot.embedded(rules.dialect().prelude_path, rules.dialect().prelude))
    }

    fn row(&self, family: Family) -> &(Family, Box<dyn Rules>, OnceLock<FileId>) {
        self.0.iter().find(|row| row.0 == family).expect("every family has a row")
    }
}
