//! Notices a member that a library or the language calls by name. Those calls follow no edit of ours.

use graphflow_index::{Snapshot, word_offsets};
use graphflow_resolve::{Resolver, Symbol};
use graphflow_syntax::{DefKind, Family, Flags};

use crate::family::Members;
use crate::lookup::{bases_written, definition, language_family, parameters};
use crate::{Finding, Severity, lexical};

/// The methods of Go's commonest standard interfaces, which a type implements without saying so, by number of parameters.
#[rustfmt::skip]
const GO_METHODS: [&[&str]; 3] = [
    &["Close", "Error", "GoString", "MarshalBinary", "MarshalJSON", "MarshalText", "ReadByte", "String", "Unwrap"],
    &["Read", "ReadFrom", "UnmarshalBinary", "UnmarshalJSON", "UnmarshalText", "Write", "WriteTo"],
    &["Less", "ReadAt", "Seek", "ServeHTTP", "Swap", "WriteAt"],
];

/// Those of .NET's commonest interfaces, which a class implements with no keyword.
const DOTNET_MEMBERS: &str = "Add Clear Clone Compare CompareTo Contains ContainsKey CopyTo Count Current Dispose DisposeAsync \
    Equals GetEnumerator GetHashCode GetObjectData IndexOf Insert IsReadOnly Keys MoveNext Remove RemoveAt Reset TryGetValue Values";

/// `consequence` says what the library goes on doing.
pub(crate) fn check(resolver: &Resolver, members: &Members, consequence: &str) -> Option<Finding> {
    let first = |test: fn(&Resolver, Symbol, Symbol) -> bool, severity, claim: &str| {
        let is_it =
            |&&member: &&Symbol| resolver.container(member).is_some_and(|container| test(resolver, member, container));
        let message =
            format!("`{}` {claim}, which {consequence}", resolver.qualified_name(*members.all.iter().find(is_it)?));
        Some(Finding::new(severity, "library-member", message))
    };
    first(implements_library, Severity::Refusal, "overrides or implements a member of a library or of the language")
        .or_else(|| first(may_override_library, Severity::Warning, "may override a member of a library's type"))
}

fn implements_library(resolver: &Resolver, member: Symbol, container: Symbol) -> bool {
    let snapshot = resolver.snapshot();
    let (facts, def) = (snapshot.facts(member.file), definition(snapshot, member));
    let name = facts.name(def.name);
    let has_no_base_here = || resolver.kin(member).bases.is_empty();
    resolver.overrides_library(member)
        || match language_family(snapshot, member.file) {
            Family::Go => {
                let count = parameters(facts, member.def).filter(|&def| !facts.def(def).has(Flags::RECEIVER)).count();
                let is_sortable = name == "Len"
                    && resolver
                        .members(container)
                        .iter()
                        .any(|other| snapshot.facts(other.file).def_name(other.def) == "Less");
                def.kind == DefKind::Method
                    && (is_sortable || GO_METHODS.get(count).is_some_and(|names| names.contains(&name)))
            }
            Family::Rust => {
                definition(snapshot, container).kind == DefKind::Impl
                    && bases_written(snapshot, container) > 0
                    && has_no_base_here()
            }
            Family::CSharp
                if DOTNET_MEMBERS.split(' ').any(|known| known == name) && has_library_base(resolver, container) =>
            {
                def.has(Flags::EXPORTED) && !def.has(Flags::STATIC)
            }
            Family::Python if name.starts_with("__") && name.ends_with("__") => true,
            _ => says_override(snapshot, member) && has_no_base_here(),
        }
}

/// By keyword or by decorator.
fn says_override(snapshot: &Snapshot, member: Symbol) -> bool {
    let def = definition(snapshot, member);
    let Some(extent) = def.extent.as_ref().filter(|_| def.kind.is_callable() || def.kind == DefKind::Property) else {
        return false;
    };
    let family = language_family(snapshot, member.file);
    // Only C++ puts the word after the name, where in the other languages it would be a parameter's.
    let end = match family {
        Family::C if extent.body.is_empty() => extent.span.end,
        Family::C => extent.body.start,
        _ => def.at.unwrap_or(extent.head),
    };
    let head = snapshot.text(member.file).get(extent.span.start as usize..end as usize).unwrap_or_default();
    word_offsets(&lexical::masked(head, family), "override").next().is_some()
}

/// In these languages a member can override or implement with no keyword, and a library's type shows us none of its members.
fn may_override_library(resolver: &Resolver, member: Symbol, container: Symbol) -> bool {
    let snapshot = resolver.snapshot();
    matches!(language_family(snapshot, member.file), Family::Python | Family::EcmaScript | Family::CSharp)
        && definition(snapshot, member).kind.is_callable()
        && (language_family(snapshot, member.file) != Family::CSharp
            || definition(snapshot, member).has(Flags::EXPORTED))
        && has_library_base(resolver, container)
}

fn has_library_base(resolver: &Resolver, ty: Symbol) -> bool {
    let written: usize = resolver.twins(ty).into_iter().map(|part| bases_written(resolver.snapshot(), part)).sum();
    written > 0 && resolver.kin(ty).bases.len() < written
}
