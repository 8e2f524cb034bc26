//! What each ecosystem does without any code saying so.

use graphflow_index::name_of;
use graphflow_syntax::Family;

/// The files that mark the top of a project.
pub(super) fn project_files(family: Family) -> &'static [&'static str] {
    match family {
        Family::EcmaScript => &["package.json"],
        Family::Python => &["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "manage.py"],
        Family::Go => &["go.mod"],
        Family::Rust => &["Cargo.toml"],
        Family::C | Family::CSharp => &[],
    }
}

pub(super) const PYTEST_SETTINGS: [&str; 4] = ["pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"];

pub(super) const FAMILIES: [Family; 6] =
    [Family::EcmaScript, Family::Python, Family::Go, Family::Rust, Family::C, Family::CSharp];

/// A `*` stands for any text.
#[rustfmt::skip]
const SETTINGS: &[(Family, &[&str])] = &[
    (Family::EcmaScript, &[
        "package.json", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-*.yaml", "bun.lock*", "tsconfig*.json",
        "jsconfig.json", "vite.config.*", "vitest.config.*", "vitest.workspace.*", "jest.config.*", "babel.config.*",
        ".babelrc*", ".swcrc", ".mocharc*",
    ]),
    (Family::Python, &[
        "conftest.py", "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements*.txt", "uv.lock",
        "poetry.lock", "pdm.lock", "Pipfile*", "manage.py", "runtests.py",
    ]),
    (Family::Go, &["go.mod", "go.sum", "go.work*"]),
    (Family::Rust, &["Cargo.toml", "Cargo.lock", "build.rs", "rust-toolchain*"]),
    (Family::C, &["CMakeLists.txt", "*.cmake", "CMakePresets.json"]),
    (Family::CSharp, &["*.csproj", "*.sln", "*.slnx", "Directory.*.props", "Directory.*.targets", "*.runsettings", "global.json"]),
];

const PROSE: &[&str] = &[
    "*.md",
    "*.mdx",
    "*.rst",
    "*.adoc",
    "README*",
    "LICENSE*",
    "COPYING*",
    "CHANGELOG*",
    "CHANGES*",
    "AUTHORS*",
    "NOTICE*",
    "CODEOWNERS",
    ".gitignore",
    ".gitattributes",
    ".editorconfig",
    ".mailmap",
    "graphflow.toml",
];

/// The language whose tests a manifest, a lockfile or a runner's settings govern.
pub(super) fn governed_family(path: &str) -> Option<Family> {
    SETTINGS.iter().find(|(_, patterns)| matches_any(patterns, name_of(path))).map(|(family, _)| *family)
}

/// Whether a file is for people or for other tools, so that it matters to no test unless code names it.
pub(super) fn is_prose(path: &str) -> bool {
    let is_for_people =
        |part: &str| ["docs", "doc", ".github", ".vscode", ".idea", ".claude", ".cursor"].contains(&part);
    matches_any(PROSE, name_of(path)) || path.split('/').next().is_some_and(is_for_people)
}

/// Whether a file is a program that uses the product, and no part of it.
pub(super) fn is_apart(path: &str) -> bool {
    path.split('/').any(|part| ["examples", "samples", "benches", "benchmarks"].contains(&part))
}

/// Whether a JavaScript runner loads a file of this name before the tests with no setting that says so.
pub(super) fn is_default_setup(path: &str) -> bool {
    matches_any(&["setupTests.*", "jest.setup.*", "vitest.setup.*"], name_of(path))
}

/// Whether the language or its library calls a method of this name on a value, with no call written.
pub fn is_implicit_method(family: Family, name: &str) -> bool {
    let patterns: &[&str] = match family {
        Family::Python => {
            &["__*__", "_missing_", "_generate_next_value_", "setUp*", "tearDown*", "setup*", "teardown*", "asyncSetUp"]
        }
        Family::EcmaScript => &[
            "toString",
            "toJSON",
            "valueOf",
            "then",
            "next",
            "return",
            "[*",
            "*iterator",
            "*Iterator",
            "*dispose",
            "toPrimitive",
            "hasInstance",
        ],
        Family::Go => &[
            "String",
            "GoString",
            "Format",
            "Error",
            "Unwrap",
            "Is",
            "As",
            "Marshal*",
            "Unmarshal*",
            "Append*",
            "Gob*",
            "Read*",
            "Write*",
            "Close",
            "Seek",
            "Len",
            "Less",
            "Swap",
            "Push",
            "Pop",
            "ServeHTTP",
            "RoundTrip",
            "Scan",
            "Value",
            "Set",
            "LogValue",
            "IsZero",
            "Setup*",
            "SetUp*",
            "TearDown*",
        ],
        Family::C => &["operator*", "~*", "begin", "end", "SetUp*", "TearDown*"],
        Family::CSharp => &[
            "operator*",
            "op_*",
            "~*",
            "this*",
            "ToString",
            "Equals",
            "GetHashCode",
            "Dispose*",
            "Get*Enumerator",
            "GetAwaiter",
            "Deconstruct",
            "Add",
        ],
        Family::Rust => &[],
    };
    matches_any(patterns, name)
}

/// Whether C++ or a library picks a free function or a specialization of this name by the type of a value.
pub(super) fn is_found_by_type(name: &str) -> bool {
    matches_any(&["operator*", "swap", "hash", "hash<*", "formatter*", "PrintTo", "to_json", "from_json"], name)
}

/// Whether libraries commonly call a method of this name on any object that they are handed.
pub(super) fn is_protocol_method(family: Family, name: &str) -> bool {
    const PYTHON: &[&str] =
        &["read", "readline", "readinto", "write", "flush", "seek", "tell", "fileno", "dump", "dumps", "load", "loads"];
    family == Family::Python && PYTHON.contains(&name)
}

/// Whether a base from the standard library, by the last part of its name, never calls a method of this name.
pub(super) fn is_inert_base(family: Family, base: &str, method: &str) -> bool {
    #[rustfmt::skip]
    const PYTHON_ERRORS: &[&str] = &[
        "BaseException", "Exception", "ArithmeticError", "AssertionError", "AttributeError", "IndexError", "KeyError",
        "LookupError", "NotImplementedError", "RuntimeError", "TypeError", "ValueError", "Warning", "DeprecationWarning",
        "RuntimeWarning", "UserWarning",
    ];
    let called: &[&str] = match (family, base) {
        (Family::Python, "object" | "Generic" | "Protocol" | "ABC") => &[],
        (Family::Python, "Enum" | "IntEnum" | "Flag" | "IntFlag") => &["name", "value", "_*_"],
        (Family::Python, _) if PYTHON_ERRORS.contains(&base) => &["args", "name", "add_note", "with_traceback"],
        (Family::EcmaScript, "Error" | "RangeError" | "TypeError") => &["cause", "code", "message", "name", "stack"],
        _ => return false,
    };
    !matches_any(called, method)
}

/// The stems that a test of the file with this stem usually has.
pub(super) fn test_stems(stem: &str) -> [String; 6] {
    [
        stem.into(),
        format!("test_{stem}"),
        format!("{stem}_test"),
        format!("{stem}_unittest"),
        format!("{stem}Test"),
        format!("{stem}Tests"),
    ]
}

fn matches_any(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == *pattern,
    })
}
