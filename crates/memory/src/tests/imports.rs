//! What a rule finds in each language. A line that ends in `BAD` must be reported, and no other.

use graphflow_edit::{Change, Version};

use super::{Project, decision};

/// The last file of the fixture is the one that an edit creates.
#[track_caller]
fn check(value: &str, fixture: &str) {
    let (others, last) = fixture.rsplit_once("//- /").unwrap();
    let (path, text) = last.split_once('\n').unwrap();
    let project = Project::new(&(decision(&format!("kind: forbidden_import, value: '{value}'")) + others));
    let change = Change::new(None, Some(Version { path: path.into(), bytes: text.into() }));
    let verdict = project.vault().judge(&project.workspace(), &[change]).unwrap();
    let found: Vec<_> = verdict.vetoes.iter().flat_map(|finding| &finding.sites).map(|site| site.line).collect();
    let marked = text.lines().zip(1..).filter(|(line, _)| line.ends_with("BAD")).map(|(_, number)| number);
    assert_eq!(found, marked.collect::<Vec<u32>>(), "{value} in {path}");
}

#[test]
fn python() {
    check(
        "a.b",
        "//- /x.py\nimport a\nimport a.b  # BAD\nimport os, a.b.c as d  # BAD\nfrom a import b  # BAD\nfrom a import (\n    bc,\n    \
         b as e,  # BAD\n)\nfrom a.b import (  # BAD\n    f,\n    g,\n)\nfrom a.b import *  # BAD\nimport a.bc\n# import a.b\n\
         text = 'import a.b'\ndef late():\n    import a.b  # BAD\n",
    );
}

#[test]
fn a_relative_python_import_is_known_by_its_absolute_name_and_its_path() {
    let fixture = "//- /lib/app/__init__.py\n//- /lib/app/db/__init__.py\n//- /lib/app/db/pool.py\n//- /lib/app/web/__init__.py\n\
        //- /lib/app/web/db.py\n//- /lib/app/web/views.py\nfrom ..db.pool import connect  # BAD\nfrom .. import db  # BAD\n\
        from . import db as own\nfrom app.db import pool  # BAD\n";
    check("app.db", fixture);
    check("lib/app/db", fixture);
    check("db", &fixture.replace("BAD", ""));
}

#[test]
fn typescript_and_javascript() {
    let text = "import _ from 'lodash'; // BAD\nimport fp from 'lodash/fp'; // BAD\nimport es from 'lodash-es';\nimport {\n  get,\n\
        } from 'lodash'; // BAD\nexport * from 'lodash'; // BAD\nimport 'lodash'; // BAD\nconst one = require('lodash'); // BAD\n\
        const late = await import('lodash/map'); // BAD\nimport own from './lodash';\nconst text = \"import 'lodash'\";\n";
    check("lodash", &format!("//- /src/lodash.ts\n//- /src/x.ts\n{text}"));
    check("lodash", &format!("//- /x.js\n{text}"));
    check("fs", "//- /x.ts\nimport { readFile } from 'node:fs/promises'; // BAD\nimport fse from 'fs-extra';\n");
    check(
        "src/db/",
        "//- /tsconfig.json\n{\"compilerOptions\": {\"paths\": {\"@data/*\": [\"./src/db/*\"]}}}\n//- /src/db/pool.ts\nexport const a = 1;\n\
         //- /src/dbx.ts\nexport { a } from './db/pool';\n//- /src/web/x.ts\nimport { a } from '../db/pool'; // BAD\n\
         import * as b from '@data/pool'; // BAD\nimport { a as c } from '../dbx';\n",
    );
}

#[test]
fn go() {
    check(
        "net/http",
        "//- /x.go\npackage x\nimport (\n\t\"net\"\n\t\"net/http\" // BAD\n\t_ \"net/http/pprof\" // BAD\n)\n",
    );
    let fixture = "//- /go.mod\nmodule example.com/shop\n//- /internal/db/db.go\npackage db\n//- /web/x.go\npackage web\n\
        import \"example.com/shop/internal/db\" // BAD\n";
    check("internal/db", fixture);
    check("internal", &fixture.replace("web/x.go", "internal/web/x.go").replace("BAD", ""));
}

#[test]
fn rust() {
    check(
        "serde-json",
        "//- /src/x.rs\nuse serde_json; // BAD\nuse serde::{de, ser};\nuse ::serde_json::{Map, Value}; // BAD\nextern crate serde_json as j; // BAD\n",
    );
    check(
        "std::process",
        "//- /src/x.rs\nuse std::{\n    fs,\n    process::Command, // BAD\n};\nfn stop() {\n    std::process::exit(1); // BAD\n    \
         Command::new(\"a\");\n}\n",
    );
    let others = "//- /Cargo.toml\n[package]\nname = \"shop\"\n//- /src/db.rs\npub struct Pool;\n";
    let fixture = format!(
        "{others}//- /src/lib.rs\nmod db;\nmod web;\n//- /src/web.rs\nuse crate::db::Pool; // BAD\nuse super::db; // BAD\nuse crate::web;\n"
    );
    check("crate::db", &fixture);
    check("src/db.rs", &fixture);
    check("crate::db", &format!("{others}//- /src/lib.rs\nmod db;\nuse db::Pool; // BAD\n"));
}

#[test]
fn c_and_cpp() {
    check("openssl", "//- /x.c\n#include <openssl/ssl.h> // BAD\n#include <stdio.h>\n#include \"openssl.h\" // BAD\n");
    check("<stdio.h>", "//- /x.h\n#include <stdio.h> // BAD\n#include <stdlib.h>\n");
    check("src/db", "//- /src/db/pool.h\n//- /src/web/x.c\n#include \"../db/pool.h\" // BAD\n");
    check(
        "boost",
        "//- /x.cpp\n#include <boost/any.hpp> // BAD\nusing namespace boost::asio; // BAD\nboost::any value; // BAD\nint boosted;\n",
    );
}

#[test]
fn csharp() {
    check(
        "System.Net",
        "//- /X.cs\nusing System;\nusing System.Net.Http; // BAD\nusing static System.Net.Dns; // BAD\nusing N = System.Net; // BAD\n\
         using System.Network;\nclass X {\n    System.Net.IPAddress address; // BAD\n}\n",
    );
}
